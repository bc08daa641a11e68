"""Telling the user what a paid run will cost, and what it has cost so far."""

import time
from collections import Counter

from ..errors import log
from ..format.manifest import TeamKey
from ..plan.plan import Plan
from ..plan.players import PlannedPlayer
from ..play.budget import Budget
from ..play.estimate import Estimator, total
from ..play.limits import Limits
from ..records.writer import Writer

QUIET_SECONDS = 15


def budget_for(plan: Plan, writer: Writer, limits: Limits) -> Budget:
    """The run's budget, less all that the folder has cost."""
    return Budget(limits.max_cost, writer.before.spent(plan.players, warn=limits.max_cost is not None))


class Spending:
    """Logs a run's costs at the level INFO. A run in which nobody has a price says nothing."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget
        self._is_paid = any(map(_is_paid, plan.players.values()))
        self._told = time.monotonic()

    def announce(self, finished: Counter[TeamKey]) -> None:
        """Give the estimate for the episodes that are left."""
        if self._is_paid:
            estimator = Estimator(self._plan)
            left = ((team, len(team.indices) - finished[key]) for key, team in self._plan.teams.items())
            estimate = total(estimator.of_team(team, episodes) for team, episodes in left)
            if estimate and estimate.calls:
                log.info("Expect about %s. Reasoning is extra, and can be many times that.", estimate)

    def tell_now_and_then(self, done: int, planned: int) -> None:
        """`tell`, unless it was only just told."""
        if time.monotonic() - self._told > QUIET_SECONDS:
            self.tell(done, planned)

    def tell(self, done: int, planned: int) -> None:
        """Say what the folder has cost."""
        self._told = time.monotonic()
        if self._is_paid or self._budget.spent:
            limit = "" if self._budget.limit is None else f" of ${self._budget.limit:g}"
            log.info("Spent $%.4f%s, after %d of %d episodes.", self._budget.spent, limit, done, planned)


def _is_paid(player: PlannedPlayer) -> bool:
    if player.prices:
        return not player.prices.is_free
    return player.connection is not None and player.connection.reports_cost and not player.is_agent
