"""How far a folder has got."""

from collections.abc import Iterator

from ..format.identity import team_of
from ..format.journal import JournalEntry
from .extending import without_players
from .folder import Folder


class Progress:
    """What a folder holds already, read whole. Raises `UsageError` for any damage that going on could bury."""

    def __init__(self, folder: Folder) -> None:
        self.manifest = folder.manifest_or_empty()
        self.journal = folder.journal()
        self.finished: set[str] = set()
        """The ids of the finished episodes."""
        self.spent = 0.0
        heard: set[str] = set()
        for record in folder.records():
            heard.update(record.players)
            self.finished.add(record.id)
            self.spent += sum(move.usage.cost or 0 for move in record.moves if move.usage)

        self.unfinished = {key: own for key, own in self.journal.episodes.items() if key not in self.finished}
        """The journal's entries, for the episodes that need them."""
        for episode in self.unfinished:
            self.journal.require_whole(episode)
        for entry in self._entries():
            if entry.kind == "reply" and entry.reply.usage:
                self.spent += entry.reply.usage.cost or 0

        self.forgotten = self._never_heard(heard)
        """Models that stopped before their first reply, as a mistyped one does. They bind no later command."""
        self.manifest = without_players(self.manifest, self.forgotten)

    def _entries(self) -> Iterator[JournalEntry]:
        for entries in self.unfinished.values():
            yield from entries

    def _never_heard(self, heard: set[str]) -> set[str]:
        teams = {key: team.players for key, team in self.manifest.teams_by_id().items()}
        stopped: set[str] = set()
        for entry in self._entries():
            players = teams.get(team_of(entry.episode), ())
            if entry.kind == "reply" and entry.seat < len(players):
                heard.add(players[entry.seat])
            elif entry.kind == "stop" and entry.player in players:
                stopped.add(entry.player)
        return {name for name in stopped - heard if self.manifest.players[name].identity.kind == "model"}
