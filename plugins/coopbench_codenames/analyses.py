"""The report's heat maps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from coopbench import Analysis, Embed, Plot, Record

from .metrics import accuracy

Pairs = Counter[tuple[str, ...]]


def heat_maps(records: Iterable[Record], embed: Embed) -> Iterator[Plot]:
    hits, guesses, turns = Pairs(), Pairs(), Pairs()
    for record in records:
        hit, guessed = accuracy(record)
        hits[record.players] += hit
        guesses[record.players] += guessed
        turns[record.players] += 1
    yield Plot(title="Accuracy", caption="Targets hit over guesses made.", figures={"": _heat_map(hits, guesses)})
    yield Plot(
        title="Correct guesses a turn", caption="A forfeit counts as none.", figures={"": _heat_map(hits, turns)}
    )


def _heat_map(hits: Pairs, per: Pairs) -> dict[str, Any]:
    spymasters, guessers = (sorted(set(names)) for names in zip(*per, strict=True))
    cells = [
        [hits[down, across] / per[down, across] if per[down, across] else None for across in guessers]
        for down in spymasters
    ]
    trace = {"type": "heatmap", "x": guessers, "y": spymasters, "z": cells, "zmin": 0, "zauto": False}
    trace |= {"zmax": max([1, *(cell or 0 for row in cells for cell in row)]), "texttemplate": "%{z:.2f}"}
    axes = {"xaxis": {"title": {"text": "Guesser"}, "type": "category", "showgrid": False}}
    axes["yaxis"] = {"title": {"text": "Spymaster"}, "type": "category", "showgrid": False, "autorange": "reversed"}
    return {"data": [trace], "layout": axes}


ANALYSES = [Analysis(name="pairings", game="codenames", analyse=heat_maps, summary="spymaster by guesser heat maps")]
