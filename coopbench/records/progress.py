"""How far a folder has got."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ..errors import log
from ..format.identity import team_of
from ..format.journal import JournalEntry
from ..format.record import Record, Usage
from ..plan.players import PlannedPlayer
from .extending import without_players
from .folder import Folder

SAMPLES = 20
_TOKENS = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")


class Progress:
    """What a folder holds already, read whole. Raises `UsageError` for any damage that going on could bury."""

    def __init__(self, folder: Folder) -> None:
        self.manifest = folder.manifest_or_empty()
        self.journal = folder.journal()
        self.finished: set[str] = set()
        """The ids of the finished episodes."""
        self.heard: set[str] = set()
        """The players that have a reply here."""
        self.models: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """By player, the models that gave those replies."""
        self.samples: defaultdict[str, list[Record]] = defaultdict(list)
        """By protocol, its first few records."""
        self._spent = 0.0
        self._unpriced: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By player, the calls of unknown cost and their tokens."""
        for record in folder.records():
            self.finished.add(record.id)
            self.heard.update(record.players)
            if len(self.samples[record.protocol]) < SAMPLES and not record.imported:
                self.samples[record.protocol].append(record)
            for move in record.moves:
                self._count_reply(record.players[move.seat], move.usage)

        self.unfinished = {key: own for key, own in self.journal.episodes.items() if key not in self.finished}
        """The journal's entries, for the episodes that need them."""
        for episode in self.unfinished:
            self.journal.require_whole(episode)
        teams = {key: team.players for key, team in self.manifest.teams_by_id().items()}
        stopped: set[str] = set()
        for entry in self._entries():
            players = teams.get(team_of(entry.episode), ())
            if entry.kind == "reply":
                self._count_reply(players[entry.seat] if entry.seat < len(players) else "", entry.reply.usage)
            elif entry.kind == "stop" and entry.player in players:
                stopped.add(entry.player)
        for wasted in folder.waste():
            if wasted.presumed:
                self._spent += wasted.presumed
            else:
                self._count_cost(wasted.player, wasted.usage)

        if folder.study_path.exists():
            stopped.clear()  # people were seated with them, and those episodes are kept
        self.forgotten = {name for name in stopped - self.heard if self.manifest.players[name].identity.kind == "model"}
        """Models that failed before their first reply, as a mistyped one does. They bind no later command."""
        self.manifest = without_players(self.manifest, self.forgotten)

    def spent(self, players: Mapping[str, PlannedPlayer], warn: bool) -> float:
        """US dollars for all calls so far. Those recorded without a cost are priced now, if these players allow."""
        spent = self._spent
        for name, amounts in self._unpriced.items():
            prices = players[name].prices if name in players else None
            if prices:
                spent += prices.cost(Usage.model_validate({kind: amounts[kind] for kind in _TOKENS})) or 0
            unknown = amounts["uncounted calls"] if prices else amounts["calls"]
            if unknown and warn and not (prices and prices.is_free):
                log.warning("--max-cost cannot count %d earlier calls of %s, whose cost is unknown", unknown, name)
        return spent

    def _entries(self) -> Iterator[JournalEntry]:
        for entries in self.unfinished.values():
            yield from entries

    def _count_reply(self, player: str, usage: Usage | None) -> None:
        self.heard.add(player)
        if usage:
            self._count_cost(player, usage)
            if usage.model:
                self.models[player][usage.model] = None

    def _count_cost(self, player: str, usage: Usage) -> None:
        if usage.cost is not None:
            self._spent += usage.cost
            return
        amounts = self._unpriced[player]
        amounts["calls"] += 1
        amounts["uncounted calls"] += usage.input_tokens is None
        for kind in _TOKENS:
            amounts[kind] += getattr(usage, kind) or 0
