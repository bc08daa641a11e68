"""What every bot works out from the feedback."""

import math
from collections.abc import Sequence
from random import Random

from .prompts import HIGHEST, TARGETS, Round

MIDDLE = (TARGETS[0] + TARGETS[-1]) / 2


def needed(rounds: Sequence[Round]) -> float:
    """The change in the sum that would reach the target, or else the middle of those still possible."""
    last = rounds[-1]
    if last.size is not None:
        return -last.sign * last.size
    if last.total is None:
        return -last.sign * max(1, len(TARGETS) / 2 / 2 ** len(rounds))
    low, high = TARGETS[0], TARGETS[-1]
    for _, total, sign, _ in rounds:
        if total is not None and sign > 0:
            high = min(high, total - 1)
        elif total is not None:
            low = max(low, total + 1)
    return (low + high) / 2 - last.total


def others_moved(before: Round, after: Round) -> int | None:
    """By how much the other players' numbers changed between two rounds, if the feedback shows it."""
    if before.total is not None and after.total is not None:
        moved = after.total - before.total
    elif before.size is not None and after.size is not None:
        moved = after.sign * after.size - before.sign * before.size
    else:
        return None
    return moved - (after.number - before.number)


def rounded(number: float, rng: Random) -> str:
    """Rounding at random lets a group move its sum by less than its size."""
    return str(in_range(math.floor(number + rng.random())))


def in_range(number: int) -> int:
    """The nearest that a player may choose."""
    return min(HIGHEST, max(0, number))
