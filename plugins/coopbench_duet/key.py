"""The two-sided key, the turns that are played on it, and what a seat knows of them."""

from collections.abc import Iterable
from typing import Literal

from coopbench import Frozen, View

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


Task = Literal["clue", "guess", "wait"]


class Turn(Frozen):
    """A clue and the guesses that were turned over for it. After the last clue, a seat guesses without one."""

    guesser: int
    clue: str | None = None
    number: int = 0
    found: tuple[str, ...] = ()
    miss: str | None = None
    """The guess that ended the turn, which was no agent on the other seat's side."""


def found_in(turns: Iterable[Turn]) -> list[str]:
    return [card for turn in turns for card in turn.found]


def missed_by(turns: Iterable[Turn], guesser: int) -> list[str]:
    """The cards that a seat has learnt are no agents on its partner's side."""
    return [turn.miss for turn in turns if turn.miss and turn.guesser == guesser]


class Knowledge(View):
    """The board, one side of the key, and every turn so far."""

    seat: int
    task: Task
    board: tuple[str, ...]
    side: tuple[Role, ...]
    """This seat's side of the key, by which its partner's guesses are judged."""
    turns: tuple[Turn, ...]
    most_turns: int
    begun: Turn | None
    """The turn whose guesses are awaited."""
    partner_is_done: bool
    """Whether every agent on the partner's side is found."""

    @property
    def hidden(self) -> list[str]:
        found = found_in(self.turns)
        return [card for card in self.board if card not in found]

    @property
    def guessable(self) -> list[str]:
        missed = missed_by(self.turns, self.seat)
        return [card for card in self.hidden if card not in missed]

    @property
    def is_last_chance(self) -> bool:
        """Whether the guesses that are awaited have no clue."""
        return self.begun is not None and self.begun.clue is None

    def role(self, card: str) -> Role:
        """What a card is on this seat's side."""
        return self.side[self.board.index(card)]

    def own(self, role: Role) -> list[str]:
        """The cards of one role on this seat's side that its partner may still guess."""
        gone = found_in(self.turns) + missed_by(self.turns, 1 - self.seat)
        return [card for card, own in zip(self.board, self.side, strict=True) if own == role and card not in gone]
