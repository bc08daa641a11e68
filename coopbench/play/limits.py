"""Limits on calls in flight and on money."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..errors import UsageError
from ..plan.plan import Plan
from ..providers.faults import ProviderError

CONCURRENCY = 16
MOST_CONCURRENCY = 4096


@dataclass(frozen=True)
class Limits:
    """What the user allows a run: model calls in flight, and US dollars."""

    concurrency: int = CONCURRENCY
    max_cost: float | None = None

    def require_usable(self, plan: Plan) -> None:
        """Raise `UsageError` for a limit that is out of range, or that cannot be kept for these players."""
        if not 1 <= self.concurrency <= MOST_CONCURRENCY:
            raise UsageError(f"--concurrency must be from 1 to {MOST_CONCURRENCY}")
        if self.max_cost is None:
            return
        if not self.max_cost >= 0:  # NaN too
            raise UsageError("--max-cost must be 0 or more")
        for name, player in plan.players.items():
            if player.connection and player.price is None:
                raise UsageError(
                    f"--max-cost needs the price of {name}; add price_in=USD,price_out=USD (a million tokens) to it"
                )


class Gate:
    """A semaphore whose size halves under a rate limit and grows back by one a round of calls."""

    def __init__(self, size: int) -> None:
        self._most = size
        self._size = float(size)
        self._inside = 0
        self._era = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> int:
        """Wait for a place. Returns the era, to be passed to `ease`."""
        while self._inside >= int(self._size):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            await turn
        self._inside += 1
        return self._era

    async def __aexit__(self, *_: object) -> None:
        self._inside -= 1
        free = int(self._size) - self._inside
        while free > 0 and self._waiting:
            turn = self._waiting.popleft()
            if not turn.done():  # it is, if its call was cancelled
                turn.set_result(None)
                free -= 1

    def ease(self, era: int) -> None:
        """Halve the size, after a rate limit on a call that entered in `era`."""
        # Calls that set out together are refused together, and that is one signal, not many.
        if era == self._era:
            self._era += 1
            self._size = max(1, min(self._size, self._inside) / 2)

    def recover(self) -> None:
        """Grow a little, after a call that succeeded."""
        self._size = min(self._most, self._size + 1 / self._size)


class Budget:
    """What a run may spend. Calls in flight are counted at the most that their player has cost so far."""

    def __init__(self, limit: float, spent: float) -> None:
        self.limit, self.spent = limit, spent
        self._dearest: dict[str, float] = {}
        self._flying: list[str] = []
        self._landed = asyncio.Condition()

    @asynccontextmanager
    async def permit(self, player: str) -> AsyncIterator[None]:
        """Wait until a call fits, or can go alone. So the limit is passed by about one call at most."""
        async with self._landed:
            await self._landed.wait_for(lambda: not self._flying or self._fits(player))
        if self.spent >= self.limit:
            raise ProviderError(
                f"the run has cost ${self.spent:.4f}, and --max-cost is ${self.limit:g}; raise it to go on",
                "stop_player",
            )
        self._flying.append(player)
        try:
            yield
        finally:
            self._flying.remove(player)
            async with self._landed:
                self._landed.notify_all()

    def charge(self, player: str, cost: float) -> None:
        """Count a call that has been made."""
        self.spent += cost
        self._dearest[player] = max(cost, self._dearest.get(player, 0))

    def _fits(self, player: str) -> bool:
        return self.spent + sum(self._dearest.get(name, math.inf) for name in (*self._flying, player)) <= self.limit
