"""How far a folder has got, and what its calls have cost."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from heapq import nlargest
from itertools import chain

from ..errors import log
from ..format.identity import team_of
from ..format.journal import Said, Sent, Wasted, said_in
from ..format.record import Record, Usage
from ..models.completions import written_tokens
from ..models.prices import TEMPLATE_TOKENS, longest_reply
from ..models.token_limits import Lengths
from ..plan.estimate import History, Used
from ..plan.players import PlannedPlayer
from .folder import Folder
from .manifest_changes import without_players

GIVEN_UP = "it was in flight when its command ended"
FEWEST_BILLS = 8
"""Fewer say too little of what a player's calls cost."""

SAMPLES = 20


class Costs:
    """Give it every call, whether it gave a move or not."""

    def __init__(self) -> None:
        self.lengths: defaultdict[str, Lengths] = defaultdict(Lengths)
        self._bills: defaultdict[str, list[float]] = defaultdict(list)
        self._given_up: Counter[str] = Counter()
        """By player, like the two above."""
        self._billed = self._presumed = 0.0
        self._unpriced: defaultdict[str, Used] = defaultdict(Used)
        """By player, the calls whose tokens were counted when it had no price."""
        self._unknown: Counter[str] = Counter()
        """By player, the calls of which neither is known."""

    def add(self, player: str, usage: Usage, is_our_loss: bool = False) -> None:
        """Count one call. One that we have lost ourselves says nothing of how often the server loses one."""
        if not is_our_loss:
            self.lengths[player].add(usage.output_tokens)
        if usage.cost is not None:
            self._billed += usage.cost
            self._bills[player].append(usage.cost)
        elif usage.presumed is not None:
            self._presumed += usage.presumed
        elif usage.input_tokens is None or usage.output_tokens is None:
            self._unknown[player] += 1
        else:
            self._unpriced[player].add(usage)

    def give_up(self, sent: Sent) -> Wasted:
        """Count a call that a kill has lost. It was not lost for its length, so it counts as the dearest so far.

        Each further one counts as the next dearest, but as no less than the dearest in a hundred.
        """
        presumed, bills = sent.most or 0, self._bills[sent.player]
        if len(bills) >= FEWEST_BILLS:
            place = min(self._given_up[sent.player], len(bills) // 100)
            presumed = min(presumed, nlargest(place + 1, bills)[-1] or presumed)
        self._given_up[sent.player] += 1
        usage = Usage(presumed=presumed + sent.spent)
        wasted = Wasted(episode=sent.episode, player=sent.player, reason=GIVEN_UP, usage=usage)
        self.add(sent.player, wasted.usage, is_our_loss=True)
        return wasted

    def totals(self, players: Mapping[str, PlannedPlayer], warn: bool) -> tuple[float, float]:
        """US dollars billed, and presumed. Calls that had no price are priced now, if these players allow."""
        billed, presumed = self._billed, self._presumed
        for name in sorted({*self._unpriced, *self._unknown}):
            player, used, unknown = players.get(name), self._unpriced[name], self._unknown[name]
            if player and player.prices:
                billed += used.cost_at(player.prices) or 0
                longest = longest_reply(player.options, player.connection)
                presumed += unknown * player.prices.most(TEMPLATE_TOKENS, longest) if unknown else 0
            elif warn:
                calls = used.calls + unknown
                log.warning("--max-cost cannot count %d earlier calls of %s, whose cost is unknown", calls, name)
        return billed, presumed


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
        for entry in chain.from_iterable(self.unfinished.values()):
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

    def _count_reply(self, player: str, said: Said) -> None:
        self.heard.add(player)
        written = written_tokens(said)
        self.longest[player] = max(self.longest[player], written)
        if said.cut_off:
            self.cut_at[player].add(written)
        stored = self.manifest.players.get(player)
        if said.usage and not (stored and stored.identity.kind == "human"):
            self.costs.add(player, said.usage)
