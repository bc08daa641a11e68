"""Reading a run folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..files import Location
from ..format import upgrade
from ..format.journal import REMEDY, JournalEntry, JournalLine, JournalStep, Sent, Wasted
from ..format.manifest import Manifest
from ..format.record import Record
from ..format.study import Abandoned, StudyEntry, StudyLine
from ..format.upgrade import JournalUpgrade, parse
from .jsonl import FileLine, lines

PART = "episodes.{:03}.jsonl"


class Journal:
    """Each episode's entries in the order of play, whatever the order of the lines. A doubled line counts once."""

    def __init__(self, lines: Iterable[FileLine]) -> None:
        self._places: dict[str, str] = {}
        """By each entry's JSON."""
        self.episodes: dict[str, list[JournalEntry]] = {}
        upgrader = JournalUpgrade()
        for line in lines:
            entry: JournalEntry = parse(JournalLine, line.data, line, upgrader)
            if self._places.setdefault(entry.model_dump_json(), str(line)) == str(line):
                self.episodes.setdefault(entry.episode, []).append(entry)
        for entries in self.episodes.values():
            # A stop has the number of the step that did not happen then, and so comes before that step.
            entries.sort(key=lambda entry: (entry.step, entry.kind != "stop"))

    def place(self, entry: JournalEntry) -> str:
        return self._places[entry.model_dump_json()]

    def require_whole(self, episode: str) -> None:
        """Raise `UsageError` if one of an episode's steps is missing, or is there in two forms."""
        steps: list[JournalStep] = []
        for entry in self.episodes[episode]:
            if entry.step > len(steps):
                raise UsageError(f"{self.place(entry)} follows a step of episode {episode} that is missing. {REMEDY}")
            if entry.step < len(steps):
                other = self.place(steps[entry.step])
                raise UsageError(f"{self.place(entry)} and {other} differ on one step of episode {episode}. {REMEDY}")
            if entry.kind != "stop":
                steps.append(entry)


class Folder:
    """A run folder of any format, read as today's models. Nothing here writes; damage raises `UsageError`."""

    def __init__(self, path: Location) -> None:
        self.path = Path(path)
        self.manifest_path = self.path / "run.json"
        self.episodes_path = self.path / "episodes.jsonl"
        self.journal_path = self.path / "journal.jsonl"
        self.waste_path = self.path / "waste.jsonl"
        self.sent_path = self.path / "sent.jsonl"
        self.study_path = self.path / "study.jsonl"
        self.abandoned_path = self.path / "abandoned.jsonl"

    def owns(self, path: Path) -> bool:
        """Whether this is a run folder, and that is one of its files."""
        return self.manifest_path.exists() and path in (*vars(self).values(), *self.episode_files())

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            hint = f"; did you mean {self.path / '*'}?" if any(self.path.glob("*/run.json")) else ""
            raise UsageError(f"{self.path} is not a run folder: it has no run.json{hint}")
        return parse(Manifest, self.manifest_path.read_bytes(), self.manifest_path, upgrade.manifest)

    def manifest_or_empty(self) -> Manifest:
        """The same, but an empty one for a folder that no run has begun."""
        begun = any(path.exists() for path in (self.manifest_path, self.episodes_path, self.journal_path))
        return self.manifest() if begun else Manifest()

    def records(self) -> Iterator[Record]:
        return (parse(Record, line.data, line) for line in self.episode_lines())

    def episode_lines(self) -> Iterator[FileLine]:
        """Their offsets run on from one of the `episode_files` to the next."""
        start = 0
        for path in self.episode_files():
            yield from (replace(line, offset=start + line.offset) if start else line for line in lines(path))
            start += path.stat().st_size

    def episode_files(self) -> list[Path]:
        """episodes.jsonl, after any parts that `pack` has made."""
        parts = sorted(self.path.glob(PART.replace("{:03}", "[0-9]" * 3)))
        return [*parts, *filter(Path.exists, [self.episodes_path])]

    def record_at(self, offset: int) -> Record:
        """The record whose line has that offset."""
        for path in self.episode_files():
            if offset < path.stat().st_size:
                with path.open("rb") as file:
                    file.seek(offset)
                    return parse(Record, file.readline(), path)
            offset -= path.stat().st_size
        raise UsageError(f"{self.path} has changed while it was being read")

    def journal(self) -> Journal:
        """The journal. After a crash, it may still have episodes that have finished."""
        return Journal(lines(self.journal_path))

    def waste(self) -> list[Wasted]:
        return [parse(Wasted, line.data, line, upgrade.waste) for line in lines(self.waste_path)]

    def calls_out(self) -> list[Sent]:
        """The paid calls that are in flight, or that were when a command was killed."""
        entries = (parse(Sent, line.data, line) for line in lines(self.sent_path))
        last = {(entry.episode, entry.seat): entry for entry in entries}
        return [entry for entry in last.values() if entry.most is not None]

    def study(self) -> list[StudyEntry]:
        return [parse(StudyLine, line.data, line, upgrade.study) for line in lines(self.study_path)]

    def abandoned(self) -> list[Abandoned]:
        return [parse(Abandoned, line.data, line) for line in lines(self.abandoned_path)]
