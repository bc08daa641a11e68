"""The figures on the board. All are the team's; the analysis has each player's own."""

from coopbench import Metric, Record

from .cards import PERFECT
from .rules import Outcome


def fireworks(record: Record) -> int:
    """The cards played, however the game ended."""
    return Outcome.model_validate(record.outcome).fireworks


def strict_score(record: Record) -> float:
    """The score under the rule that the last life, or a forfeit, loses everything."""
    return fireworks(record) / PERFECT if record.ending in ("perfect", "out_of_cards") else 0


def out_of_lives_rate(record: Record) -> bool:
    """Whether the last life was lost."""
    return record.ending == "out_of_lives"


def misplays(record: Record) -> int:
    """The lives lost."""
    return sum(seat.misplays for seat in Outcome.model_validate(record.outcome).seats)


def needed_discards(record: Record) -> int:
    """The discards that lowered the best score that could still be reached."""
    return sum(seat.needed_discards for seat in Outcome.model_validate(record.outcome).seats)


def plays_per_hint(record: Record) -> tuple[int, int]:
    """Cards played, over hints given."""
    outcome = Outcome.model_validate(record.outcome)
    return outcome.fireworks, sum(seat.hints for seat in outcome.seats)


METRICS = [
    Metric("fireworks", fireworks, summary="cards played, of 25"),
    Metric("strict_score", strict_score, summary="the score if the last life loses everything"),
    Metric("out_of_lives_rate", out_of_lives_rate, summary="games that ended with the last life"),
    Metric("misplays", misplays, summary="lives lost in a game"),
    Metric("needed_discards", needed_discards, summary="last copies of needed cards discarded in a game"),
    Metric("plays_per_hint", plays_per_hint, summary="cards played for each hint"),
]
