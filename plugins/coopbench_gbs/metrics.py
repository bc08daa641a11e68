"""The figures on the board, which are fractions and so pool exactly; and the report's, by group size and feedback."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from coopbench import Analysis, Embed, Metric, Plot, Record, Table, mean_line

from .rules import Outcome, Search

Games = list[tuple[int, Search]]
"""Some games of one series, each with its number there."""
Formula = Callable[[Outcome, Games], tuple[float, float]]
"""Gives a numerator and a denominator. The function's name is the name of the metric."""

MOST_SERIES_DRAWN = 30
SIZES = {"small": 3, "medium": 7, "large": 1000}
"""The most players in each. The publication has no groups of 8 or 9; here they are large."""
ERROR_BIN = 5
IDEAL_REACH = 50
"""The ideal reaction is drawn for errors up to this size."""
FIRST_SWITCHING_ROUND = 2
STAYING_DECIMALS = 4


def solve_rate(series: Outcome, games: Games) -> tuple[float, float]:
    return sum(game.ending == "solved" for _, game in games), len(games)


def rounds(series: Outcome, games: Games) -> tuple[float, float]:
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


def by_feedback(series: Outcome) -> dict[str, Games]:
    """A kind of feedback that the series lacks is left out."""
    kinds: dict[str, Games] = {}
    for number, game in enumerate(series.games, 1):
        kinds.setdefault(game.feedback, []).append((number, game))
    return kinds


def _standard_deviation(numbers: Sequence[int]) -> float:
    """That of a population. It stays in integers up to the root, which is exact and quicker than `pstdev`."""
    count = len(numbers)
    squares = sum(number * number for number in numbers)
    return math.sqrt(count * squares - sum(numbers) ** 2) / count


def _measure(formula: Formula, record: Record) -> dict[str, tuple[float, float]]:
    series = Outcome.model_validate(record.outcome)
    return {kind: formula(series, games) for kind, games in by_feedback(series).items()}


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


class Series(NamedTuple):
    """One episode: its id, its players by seat and its outcome."""

    name: str
    players: tuple[str, ...]
    outcome: Outcome


Members = list[tuple[Series, Games]]
"""Some series, each with its games of one kind of feedback."""
Slices = Mapping[tuple[str, str], Mapping[str, Members]]
"""By size and feedback, then by who is in the group."""
Points = Callable[[Outcome, int, Search], Iterable[tuple[float, float]]]
"""What one game adds to a curve, given its series and its number there."""


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    """Tables of the metrics, and plots of how groups learn, react and switch.

    Each size of group and kind of feedback is shown apart. The first few series are also drawn one by one.
    """
    everything = [Series(record.id, record.players, Outcome.model_validate(record.outcome)) for record in records]
    slices = _slices(everything)
    for (size, feedback), groups in slices.items():
        yield _metrics(size, feedback, groups)
    yield from _staying(slices)
    yield Plot(
        title="Learning across games",
        caption="Mean rounds in each game of the series. An unsolved game counts all its rounds.",
        figures=_curves(slices, partial(_by_game, rounds), "Game", "Rounds"),
    )
    yield Plot(
        title="Reaction against error",
        caption=f"Errors in bins of {ERROR_BIN}. A group whose line is steeper than the dashed one overreacts.",
        figures=_reaction_curves(slices),
    )
    yield Plot(
        title="Switching by round",
        caption="The share of players who change their number.",
        figures=_curves(slices, _shares_switching, "Round", "Share switching"),
    )
    yield Plot(
        title="Spread across games",
        caption="The standard deviation of the group's numbers. It grows if players take on different roles.",
        figures=_curves(slices, partial(_by_game, spread), "Game", "Standard deviation"),
    )
    drawn = _of_everyone(everything)
    yield Plot(
        title="Numbers and sum against the target",
        caption=f"Each game of one series, round by round. Drawn for {len(drawn)} of {len(everything)} series.",
        figures={f"{' + '.join(dict.fromkeys(each.players))} ({each.name})": _trace(each) for each in drawn},
    )


def _of_everyone(everything: Sequence[Series]) -> list[Series]:
    """The first few, after each player's first in the first seat."""
    firsts = {series.players[0]: series for series in reversed(everything)}
    drawn = {series.name: series for series in (*reversed(firsts.values()), *everything)}
    return list(drawn.values())[: max(MOST_SERIES_DRAWN, len(firsts))]


def _slices(everything: Sequence[Series]) -> Slices:
    """Smaller groups come first. A series with both kinds of feedback is in two slices."""
    slices: defaultdict[tuple[str, str], defaultdict[str, Members]] = defaultdict(lambda: defaultdict(list))
    for series in sorted(everything, key=lambda series: (len(series.players), sorted(set(series.players)))):
        size = next(name for name, most in SIZES.items() if len(series.players) <= most)
        group = " + ".join(sorted(set(series.players)))
        for feedback, games in sorted(by_feedback(series.outcome).items()):
            slices[size, feedback][group].append((series, games))
    return slices


def _metrics(size: str, feedback: str, groups: Mapping[str, Members]) -> Table:
    rows = []
    for group, members in groups.items():
        values = []
        for formula in FORMULAS:
            tops, bottoms = zip(*(formula(series.outcome, games) for series, games in members), strict=True)
            values.append(sum(tops) / sum(bottoms) if any(bottoms) else None)
        rows.append((group, len(members), *values))
    columns = ("Group", "Series", *(formula.__name__ for formula in FORMULAS))
    return Table(title=f"{size.capitalize()} groups, {feedback} feedback", columns=columns, rows=tuple(rows))


def _staying(slices: Slices) -> Iterator[Table | Plot]:
    """How likely each seat is to keep its number from one round to the next."""
    stays: defaultdict[tuple[str, str], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (size, feedback), groups in slices.items():
        for series, games in chain(*groups.values()):
            by_round = [switched for _, game in games for switched in switches(game)]
            by_seat = zip(*by_round, strict=True)  # it is empty if no game had a second round
            for player, changes in zip(series.players, by_seat, strict=False):
                stays[size, feedback][player].append(round(1 - fmean(changes), STAYING_DECIMALS))

    rows = []
    for player in sorted(set(chain(*stays.values()))):
        means = [fmean(seats[player]) if player in seats else None for seats in stays.values()]
        rows.append((player, *means))
    headings = [f"{size}, {feedback}" for size, feedback in stays]
    yield Table(title="Probability of staying", columns=("Player", *headings), rows=tuple(rows))
    yield Plot(
        title="Probability of staying",
        caption="Its distribution over seats: one value for each seat in each series.",
        figures={f"{size} groups, {feedback} feedback": _boxes(seats) for (size, feedback), seats in stays.items()},
    )


def _boxes(shares: Mapping[str, list[float]]) -> dict[str, Any]:
    players = [name for name in shares if not name.startswith("panel/")]
    return {
        "data": [{"type": "box", "name": player, "x": shares[player]} for player in players],
        "layout": {
            "showlegend": False,
            "xaxis": {"title": {"text": "Probability of staying"}, "range": [-0.02, 1.02]},
            "yaxis": {"type": "category", "autorange": "reversed"},
        },
    }


def _by_game(formula: Formula, series: Outcome, number: int, game: Search) -> list[tuple[float, float]]:
    total, count = formula(series, [(number, game)])
    return [(number, total / count)] if count else []


def _binned_reactions(series: Outcome, number: int, game: Search) -> Iterator[tuple[float, float]]:
    for error, change in reactions(game):
        yield ERROR_BIN * round(error / ERROR_BIN), change


def _shares_switching(series: Outcome, number: int, game: Search) -> Iterator[tuple[float, float]]:
    for round_number, switched in enumerate(switches(game), FIRST_SWITCHING_ROUND):
        yield round_number, fmean(switched)


def _reaction_curves(slices: Slices) -> dict[str, dict[str, Any]]:
    ideal = {
        "name": "ideal",
        "x": [-IDEAL_REACH, IDEAL_REACH],
        "y": [IDEAL_REACH, -IDEAL_REACH],
        "mode": "lines",
        "line": {"dash": "dash", "color": "#000"},
    }
    figures = _curves(slices, _binned_reactions, "Last error: sum less target", "Change in the sum")
    for figure in figures.values():
        figure["data"].append(ideal)
    return figures


def _curves(slices: Slices, points: Points, across: str, up: str) -> dict[str, dict[str, Any]]:
    """A figure for each slice, with a curve for each group."""
    layout = {"xaxis": {"title": {"text": across}}, "yaxis": {"title": {"text": up}, "rangemode": "tozero"}}
    figures = {}
    for (size, feedback), groups in slices.items():
        curves = [mean_line(group, _samples(members, points)) for group, members in groups.items()]
        figures[f"{size} groups, {feedback} feedback"] = {"data": curves, "layout": layout}
    return figures


def _samples(members: Members, points: Points) -> dict[float, list[float]]:
    """The values of y at each x."""
    values: defaultdict[float, list[float]] = defaultdict(list)
    for series, games in members:
        for number, game in games:
            for x, y in points(series.outcome, number, game):
                values[x].append(y)
    return values


def _trace(series: Series) -> dict[str, Any]:
    """The games side by side, with a gap after each."""
    styles: dict[str, dict[str, Any]] = {"target": {"dash": "dot", "color": "#000"}, "sum": {"width": 3}}
    for seat, player in enumerate(series.players):
        styles[f"{player} (P{seat + 1})"] = {"width": 1}

    rows: list[Sequence[int | None]] = []
    gap = [None] * len(styles)
    starts, labels = [], []
    for number, game in enumerate(series.outcome.games, 1):
        starts.append(len(rows))
        labels.append(f"{number} {game.feedback[:3]}.")
        for numbers in game.numbers:
            rows.append((game.target, sum(numbers), *numbers))
        rows.append(gap)

    data = []
    columns = zip(*rows, strict=True)
    for (name, style), values in zip(styles.items(), columns, strict=True):
        data.append({"name": name, "y": list(values), "mode": "lines+markers", "marker": {"size": 3}, "line": style})
    layout = {
        "xaxis": {"title": {"text": "Game"}, "tickvals": starts, "ticktext": labels},
        "yaxis": {"title": {"text": "Number"}},
    }
    return {"data": data, "layout": layout}


ANALYSES = [
    Analysis(name="groups", analyse=analyse, across=("group_size",), summary="learning, reaction and switching")
]
