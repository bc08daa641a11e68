"""The bots. The anchors differ in how much of the work they do, so a player must notice what is left for it."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from random import Random

from coopbench import Bot

from .prompts import HIGHEST, TARGETS, PlayerView, Round

MIDDLE = (TARGETS[0] + TARGETS[-1]) / 2
EAGER = 1.6
"""Eager anchors together make this much of the change that is needed."""


def random(view: PlayerView, rng: Random) -> str:
    """Any number."""
    return str(rng.randint(0, HIGHEST))


def adjust(part: Callable[[int, Random], float], view: PlayerView, rng: Random) -> str:
    """Move by a part of the change that the sum needs. `part` gives it, from the size of the group."""
    size = view.setup.group_size
    if not view.rounds:
        return _rounded(MIDDLE / size, rng)
    return _rounded(view.rounds[-1].number + _change(view.rounds) * part(size, rng), rng)


def still(view: PlayerView, rng: Random) -> str:
    """Leave all the work to the one other player, from a number that puts every target within its reach."""
    copies = view.setup.group_size - 1
    number = TARGETS[0] // copies
    reach = number * copies + HIGHEST
    # Where no one number does that, it steps up once the target is seen to be out of reach.
    if reach < TARGETS[-1]:
        too_low = [each for each in view.rounds if each.sign < 0]
        if view.setup.show_sum:
            number += any((each.total or 0) + (each.size or 1) > reach for each in too_low)
        else:
            number += len(too_low) >= view.setup.max_rounds // 2
    return str(min(number, HIGHEST))


def adaptive(view: PlayerView, rng: Random) -> str:
    """Estimate what part of each change the others make, and make the rest."""
    if not view.rounds:
        return str(_opening(view))
    steps = [*_steps(view.last_game), *_steps(view.rounds)]
    # Least squares, with one imagined step in which the others did half.
    others = (sum(needed * made for needed, made in steps) + 0.5) / (sum(needed**2 for needed, _ in steps) + 1)
    number = view.rounds[-1].number + _change(view.rounds) * (1 - others)
    return _rounded(number, rng) if abs(_change(view.rounds)) < 1 else str(min(HIGHEST, max(0, round(number))))


def _opening(view: PlayerView) -> int:
    """The number that would have brought the last game's first sum to the middle of the targets."""
    first = view.last_game[0] if view.last_game else None
    if first is None or first.total is None:
        return round(MIDDLE / view.setup.group_size)
    return min(HIGHEST, max(0, round(first.number + MIDDLE - first.total)))


def _steps(rounds: Sequence[Round]) -> list[tuple[float, float]]:
    """For each round after the first, the change that was needed and how much of it the others made, if known."""
    steps = []
    for count, (before, after) in enumerate(pairwise(rounds), 1):
        if before.total is not None and after.total is not None:
            moved = after.total - before.total
        elif before.size is not None and after.size is not None:
            moved = after.sign * after.size - before.sign * before.size
        else:
            continue
        steps.append((_change(rounds[:count]), float(moved - (after.number - before.number))))
    return steps


def _change(rounds: Sequence[Round]) -> float:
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


def _rounded(number: float, rng: Random) -> str:
    """Rounding at random lets a group move its sum by less than its size."""
    return str(min(HIGHEST, max(0, math.floor(number + rng.random()))))


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(adjust, lambda size, rng: 1 / size),
    "anchor-b": partial(adjust, lambda size, rng: 1 / (size - 1)),
    "anchor-c": still,
    "anchor-d": partial(adjust, lambda size, rng: EAGER / (size - 1)),
    "overreact": partial(adjust, lambda size, rng: 1),
    "blind": partial(adjust, lambda size, rng: 0.1),
    "adaptive": adaptive,
}
REFERENCES = {
    "blind": "the best fixed share of the work, whoever its partners are",
    "adaptive": "the best bot known; it does what the others leave",
}
