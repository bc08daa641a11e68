"""A row for each of a study's people, for the researcher's overview and the export."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from statistics import fmean
from typing import Any

from ..format.private import Worker
from .roll import ACTIVE, Roll

COLUMNS = (
    "participant", "worker", "submission", "consent", "joined", "ended", "minutes", "status", "reason", "games",
    "abandoned", "score", "earned_code",
)  # fmt: skip


def participant_rows(
    roll: Roll, workers: Mapping[str, Worker], scores: Mapping[str, float]
) -> Iterator[dict[str, Any]]:
    """In the order of joining. `scores` are those of the finished episodes, by id."""
    for person in roll.people.values():
        worker, joined = workers.get(person.name), person.joined.time
        ended = None if person.phase in ACTIVE else person.since
        own = [scores[seated.episode] for seated in person.seated if seated.episode in scores]
        is_known = person.episodes is not None or person.phase not in ACTIVE
        yield {
            "participant": person.name,
            "worker": worker and worker.worker,
            "submission": worker and worker.submission,
            "consent": person.joined.consented,
            "joined": _moment(joined),
            "ended": _moment(ended),
            "minutes": round((ended - joined).total_seconds() / 60, 1) if joined and ended else None,
            "status": person.phase,
            "reason": person.reason,
            "games": len(own),
            "abandoned": sum(closed.episode not in scores for closed in person.closed),
            "score": fmean(own) if own else None,
            "earned_code": person.has_earned_code if is_known else None,
        }


def _moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
