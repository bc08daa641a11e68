"""The bots. All but `random` move their number by some part of the change that the sum needs."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from coopbench import Bot

from .prompts import HIGHEST, TARGETS, PlayerView


def random(view: PlayerView, rng: Random) -> str:
    """Any number."""
    return str(rng.randint(0, HIGHEST))


def adjust(part: Callable[[int, Random], float], view: PlayerView, rng: Random) -> str:
    """`part` gives the part of the change to make, from the size of the group."""
    size = view.setup.group_size
    if view.rounds:
        number = view.rounds[-1].number + _change(view) * part(size, rng)
    else:
        number = (TARGETS[0] + TARGETS[-1]) / 2 / size
    # Rounding at random lets a group move its sum by less than its size.
    return str(min(HIGHEST, max(0, math.floor(number + rng.random()))))


def _change(view: PlayerView) -> float:
    last = view.rounds[-1]
    if last.size is not None:
        return -last.sign * last.size
    if last.total is None:
        return -last.sign * max(1, len(TARGETS) / 2 / 2 ** len(view.rounds))
    low, high = TARGETS[0], TARGETS[-1]
    for _, total, sign, _ in view.rounds:
        if total is not None:
            low, high = (low, min(high, total - 1)) if sign > 0 else (max(low, total + 1), high)
    return (low + high) / 2 - last.total


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(adjust, lambda size, rng: 1 / size),
    "anchor-b": partial(adjust, lambda size, rng: (0.5 + rng.random()) / size),
    "overreact": partial(adjust, lambda size, rng: 1),
}
