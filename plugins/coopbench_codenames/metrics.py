"""The figures on the board."""

from coopbench import Metric, Record
from coopbench_vectors import unknown_share

from .rules import GUESSER, Outcome


def accuracy(record: Record) -> tuple[int, int]:
    outcome = Outcome.model_validate(record.outcome)
    return len(outcome.hits), len(outcome.guesses)


def correct_per_turn(record: Record) -> int:
    return len(Outcome.model_validate(record.outcome).hits)


def clamped_rate(record: Record) -> bool | None:
    outcome = Outcome.model_validate(record.outcome)
    return None if outcome.clue is None else outcome.clamped


def anchor_unknown_rate(record: Record) -> tuple[int, int] | None:
    clue = Outcome.model_validate(record.outcome).clue
    return unknown_share([clue]) if clue and record.team[GUESSER].model.startswith("bot/anchor-") else None


METRICS = [
    Metric("accuracy", accuracy, game="codenames", summary="targets hit over guesses made"),
    Metric("correct_per_turn", correct_per_turn, game="codenames", summary="targets hit in a turn"),
    Metric("clamped_rate", clamped_rate, game="codenames", summary="clues whose number was lowered to max_clue"),
    Metric(
        "anchor_unknown_rate", anchor_unknown_rate, game="codenames", summary="clues to an anchor that it did not know"
    ),
]
