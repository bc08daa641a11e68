"""Reading a journal that a merge or an editor may have disturbed."""

from collections.abc import Iterable

from ..errors import UsageError
from ..format import upgrade
from ..format.journal import REMEDY, JournalEntry, JournalLine, Step
from ..format.parsing import parse
from .lines import Line


class Journal:
    """Each episode's entries in the order of play, whatever the order of the lines. A doubled line counts once."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._places: dict[str, str] = {}
        """By each entry's JSON."""
        self.episodes: dict[str, list[JournalEntry]] = {}
        upgrader = upgrade.Journal()
        for line in lines:
            entry: JournalEntry = parse(JournalLine, line.data, line, upgrader)
            if self._places.setdefault(entry.model_dump_json(), str(line)) == str(line):
                self.episodes.setdefault(entry.episode, []).append(entry)
        for entries in self.episodes.values():
            # A stop has the number of the step that did not happen then, and so comes before that step.
            entries.sort(key=lambda entry: (entry.step, entry.kind != "stop"))

    def place(self, entry: JournalEntry) -> str:
        """The file and line of an entry."""
        return self._places[entry.model_dump_json()]

    def require_whole(self, episode: str) -> None:
        """Raise `UsageError` if one of an episode's steps is missing, or is there in two forms."""
        steps: list[Step] = []
        for entry in self.episodes[episode]:
            if entry.step > len(steps):
                raise UsageError(f"{self.place(entry)} follows a step of episode {episode} that is missing. {REMEDY}")
            if entry.step < len(steps):
                other = self.place(steps[entry.step])
                raise UsageError(f"{self.place(entry)} and {other} differ on one step of episode {episode}. {REMEDY}")
            if entry.kind != "stop":
                steps.append(entry)
