"""A row for each of a study's people, for the researcher's overview and the export."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from statistics import fmean
from typing import Any

from ..format.private import Worker
from . import pay
from .roll import ACTIVE, Person, Roll

COLUMNS = (
    "participant", "worker", "submission", "consent", "joined", "ended", "minutes", "status", "reason", "games",
    "abandoned", "score", "earned_code",
)  # fmt: skip


def participant_rows(
    roll: Roll, workers: Mapping[str, Worker], scores: Mapping[str, float], seconds_down: float | None = None
) -> Iterator[dict[str, Any]]:
    """In the order of joining. `scores` are those of the episodes that count, by id.

    `seconds_down` is for how long there has been no server, which would have written down what that earns.
    """
    waiting = roll.waiting_games()
    for person in roll.people.values():
        worker, joined = workers.get(person.name), person.joined.time
        ended = None if person.phase in ACTIVE else person.since
        own = [scores[seated.episode] for seated in person.seated if seated.episode in scores]
        is_known = person.episodes is not None or person.phase not in ACTIVE
        outage = _owed_for_an_outage(person, seconds_down, roll.patience)
        given_up = [closed.episode for closed in person.closed if closed.episode not in scores]
        given_up += [seated.episode for seated in person.seated if seated.episode in waiting]
        yield {
            "participant": person.name,
            "worker": worker and worker.worker,
            "submission": worker and worker.submission,
            "consent": person.joined.consented,
            "joined": _moment(joined),
            "ended": _moment(ended),
            "minutes": round((ended - joined).total_seconds() / 60, 1) if joined and ended else None,
            "status": person.phase,
            "reason": person.reason if person.phase == "done" else person.owed or outage or person.reason,
            "games": len(own),
            "abandoned": len(given_up),
            "score": fmean(own) if own else None,
            "earned_code": (pay.has_earned(person) or bool(outage)) if is_known else None,
        }


def _owed_for_an_outage(person: Person, seconds_down: float | None, patience: float | None) -> str | None:
    """Formats 1 and 2 stored no patience to judge one by, and keep the pay that they had."""
    if seconds_down is None or patience is None or pay.has_earned(person):
        return None
    return pay.for_an_outage(person, seconds_down, patience)


def _moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
