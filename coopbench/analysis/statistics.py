"""Intervals and ranks. docs/ranking.md gives the reasons, and the simulation that checks them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from .boards import Interval

Scores = NDArray[np.float64]
ALPHA = 0.05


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
        if mean < 1e-9:
            return 0.0
        size = mean * (1 - mean) / variance - 1
        return float(betaincinv(mean * size, (1 - mean) * size, ALPHA / 2))

    return lower(values), 1 - lower(1 - values)


@dataclass(frozen=True)
class Contrast:
    """A mean paired difference, with what its t interval needs."""

    mean: float
    centre: float
    error: float
    instances: int

    @classmethod
    def of(cls, differences: Scores) -> "Contrast":
        """From one difference for each instance."""
        # Bonett and Price's adjustment: one more instance won outright by each side.
        padded = np.append(differences, [-1, 1])
        error = padded.std() / math.sqrt(len(padded))
        return cls(float(differences.mean()), float(padded.mean()), float(error), len(differences))

    @classmethod
    def pooled(cls, parts: Sequence["Contrast"]) -> "Contrast":
        """The mean of independent contrasts."""
        error = math.hypot(*(part.error for part in parts)) / len(parts)
        fewest = min(part.instances for part in parts)
        return cls(fmean(part.mean for part in parts), fmean(part.centre for part in parts), error, fewest)

    def interval(self) -> Interval:
        """The 95% interval of the difference."""
        reach = float(stdtrit(self.instances + 1, 1 - ALPHA / 2)) * self.error
        return max(-1, self.centre - reach), min(1, self.centre + reach)


def pooled_interval(scores: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """The interval of a mean of independent scores, from the reach of each one's own on each side."""
    below = math.hypot(*(score - low for score, (low, _) in zip(scores, intervals, strict=True)))
    above = math.hypot(*(high - score for score, (_, high) in zip(scores, intervals, strict=True)))
    return fmean(scores) - below / len(scores), fmean(scores) + above / len(scores)


def ranks(best_first: Sequence[str], contrast: Callable[[str, str], Contrast | None]) -> dict[str, int]:
    """A new rank starts only where every player above beats every player below.

    That needs all of many tests to pass, so it takes no correction for their number.
    """

    def beats(one: str, other: str) -> bool:
        found = contrast(one, other)
        return found is not None and found.interval()[0] > 0

    rank, result = 1, {}
    for place, name in enumerate(best_first):
        if all(beats(above, below) for above in reversed(best_first[:place]) for below in best_first[place:]):
            rank = place + 1
        result[name] = rank
    return result
