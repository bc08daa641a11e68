"""Keeping a run within `--max-cost`, though a call's cost is known only once it has been billed.

Each call first sets aside the most that it may cost, and waits if that does not fit. docs/cost.md states the
worst case.
"""

import math

from ..contracts.player import Request
from ..format.record import Usage
from ..plan.prices import Prices
from ..providers.faults import ProviderError
from .gate import Waiters

LONGEST_REPLY = 128_000
"""No model writes more tokens than this in one reply."""
SPREAD = 100
"""A reply may be this many times as long as the shortest so far."""
SETTLED = 64
EARLY_REPLY = 4096
"""Until SETTLED calls have been billed, a reply may be this long, however short those were."""
FEW_CALLS = 20
"""After that, no unseen call is taken to cost more than the limit over this, so a small limit still allows some
calls in flight."""
CHARACTERS_A_TOKEN = 2.5
"""Fewer than English has, to be safe."""


class Budget:
    """What a run may still spend. It is shared by all the run's players."""

    def __init__(self, limit: float | None, spent: float) -> None:
        self.limit, self.spent = limit, spent
        self._held: list[float] = []
        self._waiters = Waiters()

    async def set_aside(self, forecast: "Forecast", request: Request, limit: float) -> float:
        """Wait until the call fits beside those in flight, or there are none. Pass the result to `release`."""
        while True:
            amount = forecast.most(request, limit)
            if self.spent >= limit:
                self._waiters.wake()
                raise ProviderError(
                    f"the run has cost ${self.spent:.4f}, and --max-cost is ${limit:g}; raise it to go on",
                    "stop_player",
                )
            if not self._held or self.spent + sum(self._held) + amount <= limit:
                self._held.append(amount)
                self._waiters.wake()  # there may be room for that one too
                return amount
            await self._waiters.wait()

    def release(self, amount: float) -> None:
        """Give back what was set aside for a call that has ended, and whose cost is in `spent`."""
        self._held.remove(amount)
        self._waiters.wake()


class Forecast:
    """The most that one player's next call may cost, from its prices and its calls so far."""

    def __init__(self, prices: Prices | None, max_tokens: int | None) -> None:
        self._prices, self._max_tokens = prices, max_tokens
        self.dearest = 0.0
        self._calls = 0
        self._shortest, self._longest = math.inf, 0
        self._output_price = math.inf
        """US dollars a token, at most: the least that a call has cost for each token that it wrote."""

    def learn(self, used: Usage, cost: float) -> None:
        """Take note of a call that has been billed."""
        self._calls += 1
        self.dearest = max(self.dearest, cost)
        if used.output_tokens:
            self._shortest = min(self._shortest, used.output_tokens)
            self._longest = max(self._longest, used.output_tokens)
            self._output_price = min(self._output_price, cost / used.output_tokens)

    def most(self, request: Request, limit: float) -> float:
        """A true bound if `max_tokens` and the prices are known, and otherwise a generous guess."""
        written = self._max_tokens or self._likely_longest()
        if self._prices:
            given = sum(len(message["content"]) for message in request.messages) / CHARACTERS_A_TOKEN
            amount = self._prices.most(given, written)
        else:
            amount = self.dearest + self._output_price * written
        if not self._max_tokens and self._calls >= SETTLED:
            amount = min(amount, limit / FEW_CALLS)
        return max(amount, self.dearest)

    def presumed(self, request: Request, limit: float | None) -> float:
        """What to count for a call of unknown cost. The long ones time out, so those seen so far are no guide."""
        if self._max_tokens and self._prices:
            return self.most(request, math.inf)
        if limit is None:
            return self.dearest
        return max(self.dearest, min(self.most(request, limit), limit / FEW_CALLS))

    def _likely_longest(self) -> float:
        early = EARLY_REPLY if self._calls < SETTLED else 0
        return max(min(SPREAD * self._shortest, LONGEST_REPLY), self._longest, early)
