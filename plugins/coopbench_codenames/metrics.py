"""The figures on the board."""

from coopbench import Metric, Record
from coopbench_vectors import count_unknown

from .habits import PURE, Mind
from .rules import GUESSER, Outcome


def accuracy(record: Record) -> tuple[int, int]:
    """Targets hit, over guesses made."""
    outcome = Outcome.model_validate(record.outcome)
    return len(outcome.hits), len(outcome.guesses)


def correct_per_turn(record: Record) -> int:
    """The targets hit. A forfeit counts as none."""
    return len(Outcome.model_validate(record.outcome).hits)


def clamped_rate(record: Record) -> bool | None:
    """Whether the clue's number was lowered to `max_clue`. None if there was no clue."""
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
    from .anchors import readings

    mind = PURE.get(guesser.removeprefix("bot/")) or Mind.model_validate(record.partner and record.partner.habits)
    return int(not readings(mind, clue)), 1


METRICS = [
    Metric("accuracy", accuracy, summary="targets hit over guesses made"),
    Metric("correct_per_turn", correct_per_turn, summary="targets hit in a turn"),
    Metric("clamped_rate", clamped_rate, summary="clues whose number was lowered to max_clue"),
    Metric("anchor_unknown_rate", anchor_unknown_rate, summary="clues to a bot that it did not know"),
]
