"""The figures on the board, each split by kind of feedback. All are fractions, so they pool exactly."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean

from coopbench import Metric, Record

from .rules import Outcome, Search

Games = Sequence[tuple[int, Search]]
"""Some games of one series, each with its number there."""
Formula = Callable[[Outcome, Games], tuple[float, float]]
"""Gives a numerator and a denominator. The function's name is the name of the metric."""


def solve_rate(series: Outcome, games: Games) -> tuple[float, float]:
    """Games solved, over games played."""
    return sum(game.ending == "solved" for _, game in games), len(games)


def rounds(series: Outcome, games: Games) -> tuple[float, float]:
    """Rounds taken, over games played. An unsolved game counts all its rounds."""
    return sum(series.rounds(game) for _, game in games), len(games)


def learning_slope(series: Outcome, games: Games) -> tuple[float, float]:
    """Least squares of rounds on the game's number."""
    middle = fmean(number for number, _ in games)
    covariation = sum((number - middle) * series.rounds(game) for number, game in games)
    variation = sum((number - middle) ** 2 for number, _ in games)
    return covariation, variation


def reaction_slope(series: Outcome, games: Games) -> tuple[float, float]:
    """Least squares, through the origin, of the change in the sum on the last error."""
    products = squares = 0
    for _, game in games:
        for error, change in reactions(game):
            products += error * change
            squares += error**2
    return products, squares


def switch_rate(series: Outcome, games: Games) -> tuple[float, float]:
    """Changes of number, over chances to change. Each seat has one chance a round, from round 2 on."""
    changes = chances = 0
    for _, game in games:
        for switched in switches(game):
            changes += sum(switched)
            chances += len(switched)
    return changes, chances


def spread(series: Outcome, games: Games) -> tuple[float, float]:
    """The standard deviation of the group's numbers, averaged over rounds."""
    deviations = []
    for _, game in games:
        for numbers in game.numbers:
            deviations.append(_standard_deviation(numbers))
    return sum(deviations), len(deviations)


def team_forfeit_rate(series: Outcome, games: Games) -> tuple[float, float]:
    """Games lost to a forfeit by any player, over games played."""
    return sum(game.ending == "forfeit" for _, game in games), len(games)


def reactions(game: Search) -> Iterator[tuple[int, int]]:
    """Each error, and the change in the sum that followed it."""
    sums = [sum(numbers) for numbers in game.numbers]
    for before, after in pairwise(sums):
        yield before - game.target, after - before


def switches(game: Search) -> Iterator[list[bool]]:
    """From round 2 on, whether each seat changed its number."""
    for before, after in pairwise(game.numbers):
        yield [old != new for old, new in zip(before, after, strict=True)]


def by_feedback(formula: Formula, series: Outcome) -> dict[str, tuple[float, float]]:
    """Apply a formula to the games of each kind of feedback. A kind that the series lacks is left out."""
    kinds: dict[str, list[tuple[int, Search]]] = {}
    for number, game in enumerate(series.games, 1):
        kinds.setdefault(game.feedback, []).append((number, game))
    return {kind: formula(series, games) for kind, games in kinds.items()}


def _standard_deviation(numbers: Sequence[int]) -> float:
    """That of a population. It stays in integers up to the root, which is exact and quicker than `pstdev`."""
    count = len(numbers)
    squares = sum(number * number for number in numbers)
    return math.sqrt(count * squares - sum(numbers) ** 2) / count


def _measure(formula: Formula, record: Record) -> dict[str, tuple[float, float]]:
    return by_feedback(formula, Outcome.model_validate(record.outcome))


FORMULAS: dict[Formula, str] = {
    solve_rate: "games solved",
    rounds: "rounds a game; an unsolved one counts max_rounds",
    learning_slope: "the change in rounds from one game to the next",
    reaction_slope: "the change in the sum over the last error; -1 is ideal",
    switch_rate: "players who change their number in a round",
    spread: "the standard deviation of a round's numbers",
    team_forfeit_rate: "games lost to a forfeit by any player",
}
METRICS = [
    Metric(formula.__name__, partial(_measure, formula), summary=summary) for formula, summary in FORMULAS.items()
]
