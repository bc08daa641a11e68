"""What the user allows a run, and how many of its calls are in flight."""

import asyncio
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ..errors import UsageError, log
from ..plan.plan import Plan

CONCURRENCY = 16
MOST_CONCURRENCY = 4096
SPARE_FILES = 100
"""Left free of connections, for the folder and for modules that load late."""


@dataclass(frozen=True)
class Limits:
    """Model calls in flight, and US dollars."""

    concurrency: int = CONCURRENCY
    max_cost: float | None = None

    @classmethod
    def for_plan(cls, plan: Plan, concurrency: int, max_cost: float | None) -> Self:
        """Limits that can be kept for these players on this machine. Raises `UsageError` if there are none."""
        if not 1 <= concurrency <= MOST_CONCURRENCY:
            raise UsageError(f"--concurrency must be from 1 to {MOST_CONCURRENCY}")
        if max_cost is not None and not max_cost >= 0:  # NaN too
            raise UsageError("--max-cost must be 0 or more")
        connections = {name: player.connection for name, player in plan.players.items() if player.connection}
        for name, connection in connections.items():
            if max_cost is not None and plan.players[name].prices is None and not connection.reports_cost:
                raise UsageError(
                    f"--max-cost needs the price of {name}; add price_in=USD,price_out=USD (a million tokens) to it"
                )
        return cls(_within_open_files(concurrency, len(connections)), max_cost)


def _within_open_files(concurrency: int, players: int) -> int:
    """Each player may keep a connection open for each call in flight, and each connection is an open file."""
    if sys.platform == "win32" or not players:
        return concurrency
    import resource

    wanted = concurrency * players + SPARE_FILES
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or wanted <= allowed:
        return concurrency
    with suppress(ValueError, OSError):
        raised = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, most))
        allowed = raised
    fitting = max(1, (allowed - SPARE_FILES) // players)
    if fitting < concurrency:
        log.warning("only %d files may be open (ulimit -n), so %d calls will be in flight", allowed, fitting)
    return fitting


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
