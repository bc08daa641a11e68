"""The ideal learner: Bayes' rule over all the tastes that can be dealt, from only what the prompt says."""

from functools import lru_cache
from itertools import combinations, permutations, product

import numpy as np
from numpy.typing import NDArray

from .tastes import WEIGHTS, Booking, Points, Setup, aptness

BITS = 36
"""The likeliest tastes have a weight of so many bits, which leaves room in 64 for each product and sum."""
MOST_TIES, ALL_TIES = 4, 12
"""So many reactions can be equally apt, and any such number divides the second."""


def posterior(setup: Setup, past: tuple[Booking, ...]) -> Points:
    """By option, its expected points, times a constant. It is all in whole numbers, so every machine agrees."""
    points, weights = every_guest(setup), likelihoods(setup, past).sum(axis=0)
    return {option: int(np.einsum("i,i", points[option], weights)) for own in setup.options.values() for option in own}


@lru_cache(maxsize=16)  # a round then costs only its own reactions
def likelihoods(setup: Setup, past: tuple[Booking, ...]) -> NDArray[np.int64]:
    """How likely each guest is after some reactions: by standard, once that matters, and by tastes."""
    points = every_guest(setup)
    if not past:
        return np.ones((1, len(points["cuisine"])), np.int64)
    booking = past[-1]
    manner = setup.manner_of(booking.reaction)
    menu, standards = setup.menu[manner], np.array(setup.standards, np.int8)[:, None]
    fits = np.array(aptness(manner, booking, points, standards), np.int8)
    is_apt = fits == fits.max(axis=0)
    ties = is_apt.sum(axis=0, dtype=np.int8) * is_apt[menu.index(booking.reaction)]
    # The reaction's chance, by the number of apt ones that it is among. A person may say what no tastes explain.
    at_random = max(1, setup.noise) * ALL_TIES
    attentive = [0, *((100 - setup.noise) * len(menu) * ALL_TIES // count for count in range(1, MOST_TIES + 1))]
    weights: NDArray[np.int64] = likelihoods(setup, past[:-1]) * (np.array(attentive, np.int64) + at_random).take(ties)
    weights >>= max(0, int(weights.max()).bit_length() - BITS)
    return weights


@lru_cache(maxsize=2)
def every_guest(setup: Setup) -> Points:
    """All the tastes that can be dealt, as one array for each option and each feature."""
    places = range(setup.offers)
    # A row is one taste: its weight, and the points of each option. The last is for a feature that does not matter.
    rows = [
        [weight, *(weight * ((at == loves) - (at == dislikes)) for at in places)]
        for weight, (loves, dislikes) in product(WEIGHTS, permutations(places, 2))
    ]
    table = np.array([*rows, [0] * (1 + setup.offers)], np.int8)
    choices = np.indices([len(rows)] * setup.tastes).reshape(setup.tastes, -1)
    subsets = list(combinations(range(setup.features), setup.tastes))
    taken = np.full((setup.features, len(subsets), choices.shape[1]), len(rows))
    for place, subset in enumerate(subsets):
        taken[list(subset), place] = choices
    return {
        name: table[own.ravel(), column]
        for (feature, options), own in zip(setup.options.items(), taken, strict=True)
        for column, name in enumerate([feature, *options])
    }
