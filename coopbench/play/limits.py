"""What the user allows a run: calls in flight, and dollars."""

import sys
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
