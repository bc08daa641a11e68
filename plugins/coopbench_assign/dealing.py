"""Drawing values with which neither seat can do well by itself, however it guesses at what it does not see."""

from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from .grid import HIGHEST, MIDDLING, SIZE, TIE_BREAKS, WEIGHT

SEEN = 0.4
"""The chance that a seat sees a value."""
NEEDS_BOTH, MOST_ALONE = 1.25, 0.39
"""The best assignment is worth so many times what a seat gets by itself, and that scores no more than this."""
LEVELS, SPREAD = range(30, 54, 2), 12
"""A seat by itself is tried with each of these levels for the values that it does not see, and so much noise."""
REDRAWN, MOST_STEPS = 3, 300

Array = NDArray[np.int64]


@lru_cache(maxsize=1024)  # every player and reference is dealt the same
def draw(seed: int) -> tuple[Any, Any]:
    """The true values, and which of them each seat sees.

    Hardly any draw is good enough. So a few pairs at a time are drawn again, and kept if that brings it nearer.
    """
    rng = Random(seed)
    while True:
        noise = np.frombuffer(rng.randbytes(len(LEVELS) * SIZE**2), np.uint8) % SPREAD
        guesses = np.array(LEVELS, np.int64).reshape(-1, 1, 1) + noise.reshape(-1, SIZE, SIZE)
        pairs = np.array([_pair(rng) for _ in range(SIZE**2)])
        excess = _excess(pairs, guesses)
        for _ in range(MOST_STEPS):
            if excess < 0:
                values, *masks = pairs.T.reshape(3, SIZE, SIZE)
                return values.tolist(), np.array(masks, bool).tolist()
            tried = pairs.copy()
            for _ in range(REDRAWN):
                tried[rng.randrange(SIZE**2)] = _pair(rng)
            tried_excess = _excess(tried, guesses)
            if tried_excess <= excess:
                pairs, excess = tried, tried_excess


def _pair(rng: Random) -> tuple[int, bool, bool]:
    """Its value, and whether each seat sees it."""
    one, other = rng.random() < SEEN, rng.random() < SEEN
    return rng.randint(0, HIGHEST) if one or other else MIDDLING, one, other


def _excess(pairs: Array, guesses: Array) -> float:
    """By how much the seat that does better by itself is above what is allowed, as a score."""
    values, *masks = pairs.T.reshape(3, SIZE, SIZE)
    most, chance = _worths(values, values[None]), int(values.sum()) / SIZE
    alone = max(_worths(values, np.where(mask, values, guesses)) for mask in masks)
    allowed = min(most / NEEDS_BOTH, chance + MOST_ALONE * (most - chance))
    return (alone - allowed) / (most - chance)


def _worths(values: Array, beliefs: Array) -> float:
    """The mean true worth of the assignments that are best by each of some beliefs."""
    papers = [linear_sum_assignment(costs)[1] for costs in (TIE_BREAKS - beliefs * WEIGHT).astype(float)]
    return int(values[np.arange(SIZE), papers].sum()) / len(papers)
