"""The report's tables and figures, by size of group and kind of feedback."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from coopbench import Analysis, Embed, Plot, Record, Table

from .metrics import FORMULAS, by_feedback, reactions, spread, switches
from .rules import Outcome, Search

MOST_SERIES_DRAWN = 30
SIZES = {"small": 3, "medium": 7, "large": 1000}
"""The most players in each. The publication has no groups of 8 or 9; here they are large."""


@dataclass(frozen=True)
class Series:
    name: str
    players: tuple[str, ...]
    outcome: Outcome


Slices = Mapping[tuple[str, str], Mapping[str, list[Series]]]
"""By size and feedback, then by who is in the group."""
Points = Callable[[Outcome, int, Search], Iterable[tuple[float, float]]]


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    everything = [Series(record.id, record.players, Outcome.model_validate(record.outcome)) for record in records]
    slices: defaultdict[tuple[str, str], defaultdict[str, list[Series]]] = defaultdict(lambda: defaultdict(list))
    for series in sorted(everything, key=lambda series: (len(series.players), sorted(set(series.players)))):
        size = next(name for name, most in SIZES.items() if len(series.players) <= most)
        for feedback in sorted({game.feedback for game in series.outcome.games}):
            slices[size, feedback][" + ".join(sorted(set(series.players)))].append(series)

    yield from (_metrics(size, feedback, groups) for (size, feedback), groups in slices.items())
    yield from _staying(slices)
    yield Plot(
        title="Learning across games",
        caption="Mean rounds in each game of the series. An unsolved game counts all its rounds.",
        figures=_curves(slices, lambda series, number, game: [(number, series.rounds(game))], "Game", "Rounds"),
    )
    reacting = _curves(slices, _binned_reactions, "Last error: sum less target", "Change in the sum")
    ideal = {
        "name": "ideal",
        "x": [-50, 50],
        "y": [50, -50],
        "mode": "lines",
        "line": {"dash": "dash", "color": "#000"},
    }
    yield Plot(
        title="Reaction against error",
        caption="Errors in bins of 5. A group whose line is steeper than the dashed one overreacts.",
        figures={name: figure | {"data": [*figure["data"], ideal]} for name, figure in reacting.items()},
    )
    yield Plot(
        title="Switching by round",
        caption="The share of players who change their number.",
        figures=_curves(
            slices, lambda _, __, game: enumerate(map(fmean, switches(game)), 2), "Round", "Share switching"
        ),
    )
    yield Plot(
        title="Spread across games",
        caption="The standard deviation of the group's numbers. It grows if players take on different roles.",
        figures=_curves(slices, _spread, "Game", "Standard deviation"),
    )
    drawn = everything[:MOST_SERIES_DRAWN]
    yield Plot(
        title="Numbers and sum against the target",
        caption=f"Each game of one series, round by round. Drawn for {len(drawn)} of {len(everything)} series.",
        figures={f"{' + '.join(dict.fromkeys(series.players))} ({series.name})": _trace(series) for series in drawn},
    )


def _metrics(size: str, feedback: str, groups: Mapping[str, list[Series]]) -> Table:
    rows = []
    for group, members in groups.items():
        fractions = ([by_feedback(formula, series.outcome)[feedback] for series in members] for formula in FORMULAS)
        sums = (map(sum, zip(*each, strict=True)) for each in fractions)
        rows.append((group, len(members), *(top / bottom if bottom else None for top, bottom in sums)))
    columns = ("Group", "Series", *(formula.__name__ for formula in FORMULAS))
    return Table(title=f"{size.capitalize()} groups, {feedback} feedback", columns=columns, rows=tuple(rows))


def _staying(slices: Slices) -> Iterator[Table | Plot]:
    """How likely each seat is to keep its number from one round to the next."""
    stays: defaultdict[tuple[str, str], defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (size, feedback), groups in slices.items():
        for series in (series for members in groups.values() for series in members):
            rounds = [each for game in series.outcome.games if game.feedback == feedback for each in switches(game)]
            for player, switched in zip(series.players, zip(*rounds, strict=True), strict=False):
                stays[size, feedback][player].append(round(1 - fmean(switched), 4))
    yield Table(
        title="Probability of staying",
        columns=("Player", *(f"{size}, {feedback}" for size, feedback in stays)),
        rows=tuple(
            (player, *(fmean(seats[player]) if player in seats else None for seats in stays.values()))
            for player in sorted({player for seats in stays.values() for player in seats})
        ),
    )
    yield Plot(
        title="Probability of staying",
        caption="Its distribution over seats: one value for each seat in each series.",
        figures={
            f"{size} groups, {feedback} feedback": {
                "data": [{"type": "box", "name": player, "y": values} for player, values in seats.items()],
                "layout": {
                    "showlegend": False,
                    "yaxis": {"title": {"text": "Probability of staying"}, "range": [-0.02, 1.02]},
                },
            }
            for (size, feedback), seats in stays.items()
        },
    )


def _binned_reactions(series: Outcome, number: int, game: Search) -> Iterator[tuple[float, float]]:
    return ((5 * round(error / 5), change) for error, change in reactions(game))


def _spread(series: Outcome, number: int, game: Search) -> list[tuple[float, float]]:
    total, rounds = spread(series, [(number, game)])
    return [(number, total / rounds)] if rounds else []


def _curves(slices: Slices, points: Points, across: str, up: str) -> dict[str, dict[str, Any]]:
    layout = {"xaxis": {"title": {"text": across}}, "yaxis": {"title": {"text": up}, "rangemode": "tozero"}}
    return {
        f"{size} groups, {feedback} feedback": {
            "data": [{"name": group, **_curve(members, feedback, points)} for group, members in groups.items()],
            "layout": layout,
        }
        for (size, feedback), groups in slices.items()
    }


def _curve(members: Sequence[Series], feedback: str, points: Points) -> dict[str, Any]:
    values: defaultdict[float, list[float]] = defaultdict(list)
    for series in members:
        for number, game in enumerate(series.outcome.games, 1):
            for x, y in points(series.outcome, number, game) if game.feedback == feedback else ():
                values[x].append(y)
    return {"x": sorted(values), "y": [round(fmean(values[x]), 3) for x in sorted(values)], "mode": "lines+markers"}


def _trace(series: Series) -> dict[str, Any]:
    """The games side by side, with a gap after each."""
    rows: list[Sequence[int | None]] = []
    starts = []
    for game in series.outcome.games:
        starts.append(len(rows))
        rows += [(game.target, sum(numbers), *numbers) for numbers in game.numbers]
        rows.append([None] * (2 + len(series.players)))
    names = ["target", "sum", *(f"{player} (seat {seat})" for seat, player in enumerate(series.players))]
    lines = [{"dash": "dot", "color": "#000"}, {"width": 3}, *[{"width": 1}] * len(series.players)]
    data = [
        {"name": name, "y": list(values), "mode": "lines+markers", "marker": {"size": 3}, "line": line}
        for name, values, line in zip(names, zip(*rows, strict=True), lines, strict=True)
    ]
    ticks = {
        "tickvals": starts,
        "ticktext": [f"{n} {game.feedback[:3]}." for n, game in enumerate(series.outcome.games, 1)],
    }
    return {
        "data": data,
        "layout": {"xaxis": {"title": {"text": "Game"}, **ticks}, "yaxis": {"title": {"text": "Number"}}},
    }


ANALYSES = [
    Analysis(
        name="groups", game="gbs", analyse=analyse, across=("group_size",), summary="learning, reaction and switching"
    )
]
