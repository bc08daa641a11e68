"""What a folder's calls have cost so far."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ..errors import log
from ..format.record import Usage
from ..plan.players import PlannedPlayer
from ..play.estimate import Used
from ..play.meter import TEMPLATE_TOKENS, longest_reply


class Costs:
    """Give it every call, whether it gave a move or not."""

    def __init__(self) -> None:
        self.longest: Counter[str] = Counter()
        """By player, the most tokens that it has written in a call."""
        self._billed = self._presumed = 0.0
        self._unpriced: defaultdict[str, Used] = defaultdict(Used)
        """By player, the calls whose tokens were counted when it had no price."""
        self._unknown: Counter[str] = Counter()
        """By player, the calls of which neither is known."""

    def add(self, player: str, usage: Usage) -> None:
        """Count one call."""
        self.longest[player] = max(self.longest[player], usage.output_tokens or 0)
        if usage.cost is not None:
            self._billed += usage.cost
        elif usage.presumed is not None:
            self._presumed += usage.presumed
        elif usage.input_tokens is None or usage.output_tokens is None:
            self._unknown[player] += 1
        else:
            self._unpriced[player].add(usage)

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
