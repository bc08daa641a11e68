"""The figures on the board. All are the team's; the analysis has each player's own."""

from coopbench import Metric, Record

from .key import Turn, found_in
from .rules import LOST_BY_A_GUESS, Outcome


def agents_found(record: Record) -> int:
    """However the game ended."""
    return len(found_in(Outcome.model_validate(record.outcome).turns))


def win_rate(record: Record) -> bool:
    """Whether every agent was found."""
    return record.ending == "won"


def loss_rate(record: Record) -> bool:
    """Whether a guess lost the game."""
    return record.ending in LOST_BY_A_GUESS


def agents_per_clue(record: Record) -> tuple[int, int]:
    """Agents found in turns with a clue, over those turns."""
    turns = clued_turns(record)
    return len(found_in(turns)), len(turns)


def miss_rate(record: Record) -> tuple[int, int]:
    """Turns with a clue that ended in a miss, over all such turns."""
    turns = clued_turns(record)
    return sum(turn.miss is not None for turn in turns), len(turns)


def clued_turns(record: Record) -> list[Turn]:
    """The turns before the last guesses."""
    return [turn for turn in Outcome.model_validate(record.outcome).turns if turn.clue]


METRICS = [
    Metric("agents_found", agents_found, summary="agents found, of 15"),
    Metric("win_rate", win_rate, summary="games in which every agent was found"),
    Metric("loss_rate", loss_rate, summary="games lost to an assassin, or to a miss without a clue"),
    Metric("agents_per_clue", agents_per_clue, summary="agents found for each clue"),
    Metric("miss_rate", miss_rate, summary="clues whose turn ended in a miss"),
]
