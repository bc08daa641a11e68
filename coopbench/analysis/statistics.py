"""Scores and their intervals. docs/ranking.md gives the reasons, and the simulation that checks them."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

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


def pooled_interval(scores: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """The interval of a mean of independent scores, from the reach of each one's own on each side."""
    below = math.hypot(*(score - low for score, (low, _) in zip(scores, intervals, strict=True)))
    above = math.hypot(*(high - score for score, (_, high) in zip(scores, intervals, strict=True)))
    return fmean(scores) - below / len(scores), fmean(scores) + above / len(scores)
