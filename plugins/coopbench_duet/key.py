"""The two-sided key, the turns that are played on it, and what they are worth."""

from collections.abc import Iterable
from typing import Literal

from coopbench import Frozen

Role = Literal["agent", "bystander", "assassin"]
PAIRS: dict[tuple[Role, Role], int] = {
    ("agent", "agent"): 3,
    ("agent", "bystander"): 5,
    ("bystander", "agent"): 5,
    ("agent", "assassin"): 1,
    ("assassin", "agent"): 1,
    ("assassin", "assassin"): 1,
    ("assassin", "bystander"): 1,
    ("bystander", "assassin"): 1,
    ("bystander", "bystander"): 7,
}
"""How many cards have each pair of roles, on the sides of seat 0 and seat 1."""
CARDS = sum(PAIRS.values())
AGENTS = sum(count for pair, count in PAIRS.items() if "agent" in pair)
AGENTS_A_SIDE = sum(count for pair, count in PAIRS.items() if pair[0] == "agent")
MOST_BONUS = 5
"""The most points for turns left after a win."""
BEST = AGENTS + MOST_BONUS
NO_GUESS = "no guess"


class Turn(Frozen):
    """A clue and the guesses that were turned over for it. After the last clue, a seat guesses without one."""

    guesser: int
    clue: str | None = None
    number: int = 0
    found: tuple[str, ...] = ()
    miss: str | None = None
    """The guess that ended the turn, which was no agent on the other seat's side."""


def found_in(turns: Iterable[Turn]) -> list[str]:
    """The agents that these turns found."""
    return [card for turn in turns for card in turn.found]


def missed_by(turns: Iterable[Turn], guesser: int) -> list[str]:
    """The cards that a seat has learnt are no agents on its partner's side."""
    return [turn.miss for turn in turns if turn.miss and turn.guesser == guesser]
