"""The figures on the board, and for the report, how fast each concierge learns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from coopbench import Analysis, Embed, Metric, Plot, Record, mean_line

from .rules import CONCIERGE, Outcome


def were_best(record: Record) -> list[bool]:
    """For each evening that was booked, whether no other offer was worth more."""
    outcome = Outcome.model_validate(record.outcome)
    return [booked == best for booked, best in zip(outcome.booked, outcome.best, strict=False)]


def best_rate(record: Record) -> dict[str, tuple[int, int]]:
    """In each half of the stay."""
    hits, half = were_best(record), len(Outcome.model_validate(record.outcome).best) // 2
    return {"early": (sum(hits[:half]), len(hits[:half])), "late": (sum(hits[half:]), len(hits[half:]))}


def learning(records: Iterable[Record], embed: Embed) -> Iterator[Plot]:
    hits: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        own, evenings = were_best(record), int(str(record.terms.settings["evenings"]))
        for start in range(0, len(own), evenings):
            hits[record.players[CONCIERGE]][start // evenings + 1].append(fmean(own[start : start + evenings]))
    lines = [mean_line(player, by_round) for player, by_round in sorted(hits.items())]
    axes = {"xaxis": {"title": {"text": "Round"}}, "yaxis": {"title": {"text": "Best offers booked"}, "range": [0, 1]}}
    yield Plot(
        title="Learning by round",
        caption="The share of bookings that no other offer beat. Round 1 is chance, before any reaction.",
        figures={"": {"data": lines, "layout": axes}} if lines else {},
    )


METRICS = [Metric("best_rate", best_rate, summary="the share of bookings that no other offer of their evening beat")]
ANALYSES = [Analysis(name="learning", analyse=learning, summary="how often the best offer is booked, round by round")]
