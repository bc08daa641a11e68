"""The figures on the board. All are the team's."""

from coopbench import Metric, Record

from .rules import Outcome


def of_best(record: Record) -> float:
    outcome = Outcome.model_validate(record.outcome)
    return outcome.value / outcome.best


def words(record: Record) -> int:
    return sum(act.talk.words for act in Outcome.model_validate(record.outcome).acts if act.talk)


def proposals(record: Record) -> int:
    return sum(act.proposal is not None for act in Outcome.model_validate(record.outcome).acts)


METRICS = [
    Metric("of_best", of_best, summary="the assignment's worth over the best one's, as in the paper"),
    Metric("agreed_rate", lambda record: record.ending == "agreed", summary="games in which a proposal was accepted"),
    Metric("words", words, summary="words written in a game"),
    Metric("proposals", proposals, summary="proposals made in a game"),
]
