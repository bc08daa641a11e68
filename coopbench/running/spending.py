"""Telling the user what a paid run will cost, and what it has cost so far."""

import time
from collections import Counter

from ..errors import log
from ..format.manifest import TeamKey
from ..plan.plan import Plan
from ..plan.players import PlannedPlayer
from ..play.budget import Budget
from ..play.estimate import Estimator, History, in_dollars, total
from ..play.limits import Limits
from ..records.writer import Writer

QUIET_SECONDS = 15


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
        estimator = Estimator(self._plan, history)
        teams = (estimator.by_player(team, len(team.indices) - finished[key]) for key, team in self._plan.teams.items())
        estimate = total(each for players in teams for each in players.values())
        if estimate and estimate.calls:
            costs = [f"{in_dollars(cost)} at {length:,}" for length, cost in estimate.with_reasoning.items() if cost]
            reasoning = f" With reasoning, {', '.join(costs)} tokens a reply." if costs else ""
            log.info("Expect about %s.%s", estimate, reasoning)

    def tell_now_and_then(self, done: int, planned: int) -> None:
        """`tell`, unless it was only just told."""
        if time.monotonic() - self._told > QUIET_SECONDS:
            self.tell(done, planned)

    def tell(self, done: int, planned: int) -> None:
        """Say what the folder has cost."""
        self._told = time.monotonic()
        if self._is_paid or self._budget.spent:
            limit = "" if self._budget.limit is None else f" The limit is ${self._budget.limit:g}."
            log.info("Spent %s, after %d of %d episodes.%s", self._budget.in_words(), done, planned, limit)


def _is_paid(player: PlannedPlayer) -> bool:
    if player.prices:
        return not player.prices.is_free
    return player.connection is not None and player.connection.reports_cost and not player.is_agent
