"""What the user allows a run, in calls and dollars; and telling them what it will cost, and has cost so far."""

import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ..errors import UsageError, log
from ..format.manifest import TeamKey
from ..models.budget import Budget
from ..plan.estimate import Estimator, History, in_dollars, total
from ..plan.plan import Plan
from ..plan.players import PlannedPlayer
from ..store.writer import Writer

CONCURRENCY = 16
MOST_CONCURRENCY = 4096
SPARE_FILES = 100
"""Left free of connections, for the folder and for modules that load late."""

QUIET_SECONDS = 15
TRIAL_EPISODES = 25
"""About so many are played for the estimate with which a run begins, since its first call waits for them."""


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


def budget_for(plan: Plan, writer: Writer, limits: Limits) -> Budget:
    """The run's budget, less all that the folder has cost."""
    return Budget(limits.max_cost, *writer.before.costs.totals(plan.players, warn=limits.max_cost is not None))


class Spending:
    """Logs a run's costs at the level INFO. A run in which nobody has a price says nothing."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget
        self._is_paid = any(map(_is_paid, plan.players.values()))
        self._told = time.monotonic()

    def announce(self, finished: Counter[TeamKey], history: History) -> None:
        """Give the estimate for the episodes that are left."""
        if not self._is_paid:
            return
        estimator = Estimator(self._plan, history, instances=max(1, TRIAL_EPISODES // max(1, len(self._plan.teams))))
        teams = (estimator.by_player(team, len(team.indices) - finished[key]) for key, team in self._plan.teams.items())
        estimate = total(each for players in teams for each in players.values())
        if estimate and estimate.calls:
            costs = [f"{in_dollars(cost)} at {length:,}" for length, cost in estimate.with_reasoning.items() if cost]
            reasoning = f" With reasoning, {', '.join(costs)} tokens a reply." if costs else ""
            log.info("Expect about %s.%s", estimate, reasoning)

    def tell_now_and_then(self, done: int, planned: int) -> None:
        if time.monotonic() - self._told > QUIET_SECONDS:
            self.tell(done, planned)

    def tell(self, done: int, planned: int) -> None:
        self._told = time.monotonic()
        if self._is_paid or self._budget.spent:
            limit = "" if self._budget.limit is None else f" The limit is ${self._budget.limit:g}."
            log.info("Spent %s, after %d of %d episodes.%s", self._budget.in_words(), done, planned, limit)


def _is_paid(player: PlannedPlayer) -> bool:
    if player.prices:
        return not player.prices.is_free
    return player.connection is not None and player.connection.reports_cost and player.makes_calls
