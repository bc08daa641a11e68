"""How far a folder has got."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..format.identity import team_of
from ..format.journal import JournalEntry, Said, said_in
from ..format.record import Record
from ..format.waste import Wasted
from ..play.estimate import History
from ..providers.completions import written_tokens
from .costs import GIVEN_UP, Costs
from .folder import Folder
from .manifests import without_players

SAMPLES = 20


class Progress:
    """What a folder holds already, read whole. Raises `UsageError` for any damage that going on could bury."""

    def __init__(self, folder: Folder) -> None:
        self.manifest = folder.manifest_or_empty()
        self.journal = folder.journal()
        self.finished: set[str] = set()
        """The ids of the finished episodes."""
        self.heard: set[str] = set()
        """The players that have a reply here."""
        self.samples: defaultdict[str, list[Record]] = defaultdict(list)
        """By protocol, its first few records, and the first of any further bot."""
        self.costs, self.history = Costs(), History()
        self.longest: Counter[str] = Counter()
        """By player, the tokens of its longest reply."""
        self.cut_at: defaultdict[str, set[int]] = defaultdict(set)
        """By player, the lengths at which a limit that counts against it has cut its replies."""
        self.cut: defaultdict[tuple[str, int], list[Wasted]] = defaultdict(list)
        """By episode and seat, the replies that a server cut off, and that were not played."""
        for record in folder.records():
            self.finished.add(record.id)
            has_a_new_bot = any(each.kind == "bot" and each.name not in self.heard for each in record.team)
            self.heard.update(record.players)
            if (len(self.samples[record.protocol]) < SAMPLES or has_a_new_bot) and not record.imported:
                self.samples[record.protocol].append(record)
            self.history.add(record)
            for move in record.moves:
                if record.team[move.seat].kind == "model" and not record.imported:
                    self._count_reply(record.players[move.seat], said_in(move))

        self.unfinished = {key: own for key, own in self.journal.episodes.items() if key not in self.finished}
        """The journal's entries, for the episodes that need them."""
        for episode in self.unfinished:
            self.journal.require_whole(episode)
        teams = {key: team.players for key, team in self.manifest.teams_by_id().items()}
        stopped: set[str] = set()
        for entry in self._entries():
            players = teams.get(team_of(entry.episode), ())
            if entry.kind == "reply":
                self._count_reply(players[entry.seat] if entry.seat < len(players) else "", entry.reply)
            elif entry.kind == "stop" and entry.player in players:
                stopped.add(entry.player)
        for wasted in folder.waste():
            self.costs.add(wasted.player, wasted.usage, is_our_loss=wasted.reason == GIVEN_UP)
            if wasted.cut:
                self.heard.add(wasted.player)
                self.cut[wasted.episode, wasted.cut.seat].append(wasted)
        self.given_up = [self.costs.give_up(sent) for sent in folder.calls_out()]
        """The calls that were in flight when an earlier command ended."""

        if folder.study_path.exists():
            stopped.clear()  # people were seated with them, and those episodes are kept
        self.forgotten = {name for name in stopped - self.heard if self.manifest.players[name].identity.kind == "model"}
        """Models that failed before their first reply, as a mistyped one does. They bind no later command."""
        self.manifest = without_players(self.manifest, self.forgotten)

    def _entries(self) -> Iterator[JournalEntry]:
        for entries in self.unfinished.values():
            yield from entries

    def _count_reply(self, player: str, said: Said) -> None:
        self.heard.add(player)
        written = written_tokens(said)
        self.longest[player] = max(self.longest[player], written)
        if said.cut_off:
            self.cut_at[player].add(written)
        stored = self.manifest.players.get(player)
        if said.usage and not (stored and stored.identity.kind == "human"):
            self.costs.add(player, said.usage)
