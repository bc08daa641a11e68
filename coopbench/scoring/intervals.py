"""Scores and their intervals. docs/ranking.md gives the reasons, and the simulation that checks them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtr, stdtrit

from ..format.manifest import FEWEST_INSTANCES
from .boards import Interval

Scores = NDArray[np.float64]
ALPHA = 0.05
NOISE = 1e-9
"""A smaller difference is a rounding error."""


def by_instance(tasks: Scores) -> Scores:
    """One value an instance from a tasks × instances matrix, in which NaN is an episode not played.

    Their mean weighs all tasks equally. With nothing missing, each value is simply its column's mean.
    """
    played = ~np.isnan(tasks)
    tasks = tasks[played.any(axis=1)][:, played.any(axis=0)]
    if not tasks.size:
        return np.empty(0)
    means = np.nanmean(tasks, axis=1, keepdims=True)
    residuals: Scores = np.nanmean(tasks - means, axis=0)
    return residuals + float(means.mean() - residuals.mean())


def score_interval(values: Scores) -> Interval:
    """Clopper and Pearson's interval, extended to scores between 0 and 1.

    Each bound is a quantile of the Bayesian bootstrap with one more instance at the worst value, taken from
    the beta distribution of equal mean and variance. For scores of only 0 and 1, that is exact.
    """

    def lower(sample: Scores) -> float:
        padded = np.append(np.clip(sample, 0, 1), 0)
        mean, variance = padded.mean(), padded.var() / (len(padded) + 1)
        if mean < NOISE:
            return 0.0
        size = mean * (1 - mean) / variance - 1
        return float(betaincinv(mean * size, (1 - mean) * size, ALPHA / 2))

    return lower(values), 1 - lower(1 - values)


def raised(interval: Interval, slack: float) -> Interval:
    """Refused episodes count as lost, and might have been won."""
    return interval[0], min(1, interval[1] + slack)


def overall_interval(games: Sequence[Scores]) -> Interval:
    """The interval of a mean over games, from each one's values."""
    if min(map(len, games)) >= FEWEST_INSTANCES:
        low, high = Mean(tuple(Sample.of(values, worst=0, best=1) for values in games)).interval()
        return max(0, low), min(1, high)
    # So few show nothing of their spread, so each game reaches as far as its own interval does.
    scores, intervals = np.array([values.mean() for values in games]), np.array([*map(score_interval, games)])
    below, above = np.linalg.norm(intervals - scores[:, None], axis=0) / len(games)
    return float(scores.mean() - below), float(scores.mean() + above)


@dataclass(frozen=True)
class Sample:
    """A summary of one value for each instance of a game."""

    mean: float
    squares: float
    """The sum of squares about the mean."""
    instances: int
    worst: float
    best: float
    """The values that an instance which has not been seen might have."""
    below: float = 0
    above: float = 0
    """How much lower or higher the mean would be, had the episodes that a provider refused been won."""

    @classmethod
    def of(cls, values: Scores, worst: float, best: float) -> "Sample":
        return cls(float(values.mean()), float(values.var() * len(values)), len(values), worst, best)

    def plus(self, value: float) -> "Sample":
        """With one more instance."""
        instances, away = self.instances + 1, value - self.mean
        squares = self.squares + away**2 * self.instances / instances
        return replace(self, mean=self.mean + away / instances, squares=squares, instances=instances)

    def grown(self, more: int) -> "Sample":
        """What further instances would make of it, if they were like these."""
        variance = self.squares / max(1, self.instances - 1)
        return replace(self, squares=self.squares + more * variance, instances=self.instances + more)


@dataclass(frozen=True)
class Mean:
    """The mean over one or more games, by Student's distribution.

    A short run may hold none of a player's rare failures. So each claim must survive one more instance that goes
    against it, in whichever game that would matter most.
    """

    games: tuple[Sample, ...]

    @property
    def value(self) -> float:
        return fmean(game.mean for game in self.games)

    def interval(self) -> Interval:
        low = min(each.bound(ALPHA / 2) for each in self.with_unseen(is_worst=True))
        return low, max(each.bound(1 - ALPHA / 2) for each in self.with_unseen(is_worst=False))

    def p(self) -> float:
        """The chance that it would be so far from 0, either way, if the truth were 0."""
        sign = math.copysign(1, self.value)
        errors = ((each.value, *each.error()) for each in self.with_unseen(is_worst=sign > 0))
        return min(1.0, max(float(2 * stdtr(freedom, -sign * value / error)) for value, error, freedom in errors))

    def with_unseen(self, is_worst: bool) -> Iterator["Mean"]:
        """For each game, the same with one more instance there."""
        for place, game in enumerate(self.games):
            padded = game.plus(game.worst if is_worst else game.best)
            yield Mean((*self.games[:place], padded, *self.games[place + 1 :]))

    def bound(self, quantile: float) -> float:
        """Student's, with no allowance for anything unseen."""
        error, freedom = self.error()
        return self.value + float(stdtrit(freedom, quantile)) * error

    def error(self) -> tuple[float, float]:
        """The standard error, and its degrees of freedom by Welch and Satterthwaite."""
        freedoms = [game.instances - 1 for game in self.games]
        shares = [max(game.squares, NOISE**2) / (game.instances - 1) / game.instances for game in self.games]
        spread = sum(share**2 / freedom for share, freedom in zip(shares, freedoms, strict=True))
        return math.sqrt(sum(shares)) / len(shares), sum(shares) ** 2 / spread
