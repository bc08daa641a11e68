"""What a folder's calls have cost so far."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from heapq import nlargest

from ..errors import log
from ..format.record import Usage
from ..format.waste import Sent, Wasted
from ..plan.players import PlannedPlayer
from ..play.caps import Lengths
from ..play.estimate import Used
from ..play.meter import TEMPLATE_TOKENS, longest_reply

GIVEN_UP = "it was in flight when its command ended"
FEWEST_BILLS = 8
"""Fewer say too little of what a player's calls cost."""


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
        wasted = Wasted(episode=sent.episode, player=sent.player, reason=GIVEN_UP, usage=Usage(presumed=presumed))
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
