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


def solve_rate(series: Outcome, games: Games) -> tuple[float, float]:
    return sum(game.ending == "solved" for _, game in games), len(games)


def rounds(series: Outcome, games: Games) -> tuple[float, float]:
    return sum(series.rounds(game) for _, game in games), len(games)


def learning_slope(series: Outcome, games: Games) -> tuple[float, float]:
    """Least squares of rounds on the game's number."""
    middle = fmean(number for number, _ in games)
    return (
        sum((number - middle) * series.rounds(game) for number, game in games),
        sum((number - middle) ** 2 for number, _ in games),
    )


def reaction_slope(series: Outcome, games: Games) -> tuple[float, float]:
    """Least squares, through the origin, of the change in the sum on the last error."""
    steps = [step for _, game in games for step in reactions(game)]
    return sum(error * change for error, change in steps), sum(error**2 for error, _ in steps)


def switch_rate(series: Outcome, games: Games) -> tuple[float, float]:
    switched = [each for _, game in games for round in switches(game) for each in round]
    return sum(switched), len(switched)


def spread(series: Outcome, games: Games) -> tuple[float, float]:
    """The standard deviation of the group's numbers, averaged over rounds."""
    chosen = [numbers for _, game in games for numbers in game.numbers]
    return sum(math.sqrt(len(each) * sum(n * n for n in each) - sum(each) ** 2) / len(each) for each in chosen), len(
        chosen
    )


def team_forfeit_rate(series: Outcome, games: Games) -> tuple[float, float]:
    return sum(game.ending == "forfeit" for _, game in games), len(games)


def reactions(game: Search) -> Iterator[tuple[int, int]]:
    """Each error, and the change in the sum that followed it."""
    return ((before - game.target, after - before) for before, after in pairwise(map(sum, game.numbers)))


def switches(game: Search) -> Iterator[list[bool]]:
    """From round 2 on, whether each seat changed its number."""
    return ([old != new for old, new in zip(*pair, strict=True)] for pair in pairwise(game.numbers))


def by_feedback(formula: Formula, series: Outcome) -> dict[str, tuple[float, float]]:
    kinds: dict[str, list[tuple[int, Search]]] = {}
    for number, game in enumerate(series.games, 1):
        kinds.setdefault(game.feedback, []).append((number, game))
    return {kind: formula(series, games) for kind, games in kinds.items()}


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
    Metric(each.__name__, partial(_measure, each), game="gbs", summary=summary) for each, summary in FORMULAS.items()
]
