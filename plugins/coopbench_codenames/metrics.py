"""The figures on the board, and the report's heat maps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from coopbench import Analysis, Embed, Metric, Plot, Record
from coopbench_vectors import count_unknown

from .habits import PURE, Mind
from .rules import GUESSER, Outcome

Pairs = Counter[tuple[str, ...]]
"""A count for each spymaster and guesser."""


def accuracy(record: Record) -> tuple[int, int]:
    outcome = Outcome.model_validate(record.outcome)
    return len(outcome.hits), len(outcome.guesses)


def correct_per_turn(record: Record) -> int:
    """The targets hit. A forfeit counts as none."""
    return len(Outcome.model_validate(record.outcome).hits)


def clamped_rate(record: Record) -> bool | None:
    outcome = Outcome.model_validate(record.outcome)
    return None if outcome.clue is None else outcome.clamped


def anchor_unknown_rate(record: Record) -> tuple[int, int] | None:
    """Clues that the guesser did not know, over clues given. None unless an anchor or a drawn partner got one."""
    clue = Outcome.model_validate(record.outcome).clue
    guesser = record.team[GUESSER].model
    if not clue or not guesser.startswith(("bot/anchor-", "panel/")):
        return None
    if record.terms.version == 1:  # its records hold no metrics, and its anchors took unknown words apart
        return count_unknown([clue], "minilm")
    from .strategy import readings

    mind = PURE.get(guesser.removeprefix("bot/")) or Mind.model_validate(record.partner and record.partner.habits)
    return int(not readings(mind, clue)), 1


METRICS = [
    Metric("accuracy", accuracy, summary="targets hit over guesses made"),
    Metric("correct_per_turn", correct_per_turn, summary="targets hit in a turn"),
    Metric("clamped_rate", clamped_rate, summary="clues whose number was lowered to max_clue"),
    Metric("anchor_unknown_rate", anchor_unknown_rate, summary="clues to a bot that it did not know"),
]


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


def _partners_last(name: str) -> tuple[bool, str]:
    return name.startswith("panel/"), name


def _heat_map(hits: Pairs, per: Pairs, unit: str) -> dict[str, Any]:
    """A cell is empty where there is nothing to divide by. The colours run from 0 to at least 1."""
    spymasters, guessers = (sorted(set(seat), key=_partners_last) for seat in zip(*per, strict=True))
    rates = {pair: hits[pair] / count for pair, count in per.items() if count}
    cells = []
    for spymaster in spymasters:
        cells.append([rates.get((spymaster, guesser)) for guesser in guessers])
    trace = {
        "type": "heatmap",
        "x": guessers,
        "y": spymasters,
        "z": cells,
        "zmin": 0,
        "zauto": False,
        "zmax": max([1, *rates.values()]),
        "colorbar": {"title": {"text": unit}},
        "texttemplate": "%{z:.2f}",
    }
    axes = {
        "xaxis": {"title": {"text": "Guesser"}, "type": "category", "showgrid": False},
        "yaxis": {"title": {"text": "Spymaster"}, "type": "category", "showgrid": False, "autorange": "reversed"},
    }
    return {"data": [trace], "layout": axes}


ANALYSES = [Analysis(name="pairings", analyse=heat_maps, summary="spymaster by guesser heat maps")]
