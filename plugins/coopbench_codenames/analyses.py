"""The report's heat maps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from coopbench import Analysis, Embed, Plot, Record

from .metrics import accuracy

Pairs = Counter[tuple[str, ...]]
"""A count for each spymaster and guesser."""


def heat_maps(records: Iterable[Record], embed: Embed) -> Iterator[Plot]:
    """Accuracy, and correct guesses a turn, for each spymaster with each guesser."""
    hits, guesses, turns = Pairs(), Pairs(), Pairs()
    for record in records:
        hit, guessed = accuracy(record)
        hits[record.players] += hit
        guesses[record.players] += guessed
        turns[record.players] += 1
    yield Plot(
        title="Accuracy", caption="Targets hit over guesses made.", figures={"": _heat_map(hits, guesses, "Accuracy")}
    )
    yield Plot(
        title="Correct guesses a turn",
        caption="A forfeit counts as none.",
        figures={"": _heat_map(hits, turns, "Correct")},
    )


def _heat_map(hits: Pairs, per: Pairs, unit: str) -> dict[str, Any]:
    """A cell is empty where there is nothing to divide by. The colours run from 0 to at least 1."""
    in_first_seat, in_second_seat = zip(*per, strict=True)
    spymasters = sorted(set(in_first_seat))
    guessers = sorted(set(in_second_seat))
    cells = []
    highest: float = 1
    for spymaster in spymasters:
        row: list[float | None] = []
        for guesser in guessers:
            pair = (spymaster, guesser)
            if per[pair]:
                rate = hits[pair] / per[pair]
                highest = max(highest, rate)
                row.append(rate)
            else:
                row.append(None)
        cells.append(row)
    trace = {
        "type": "heatmap",
        "x": guessers,
        "y": spymasters,
        "z": cells,
        "zmin": 0,
        "zauto": False,
        "zmax": highest,
        "colorbar": {"title": {"text": unit}},
        "texttemplate": "%{z:.2f}",
    }
    axes = {
        "xaxis": {"title": {"text": "Guesser"}, "type": "category", "showgrid": False},
        "yaxis": {"title": {"text": "Spymaster"}, "type": "category", "showgrid": False, "autorange": "reversed"},
    }
    return {"data": [trace], "layout": axes}


ANALYSES = [Analysis(name="pairings", analyse=heat_maps, summary="spymaster by guesser heat maps")]
