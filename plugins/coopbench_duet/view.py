"""What a seat knows. Prompts, screens and bots all start from this."""

from typing import Literal

from coopbench import View

from .key import Role, Turn, found_in, missed_by

Task = Literal["clue", "guess", "wait"]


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
        """The cards that have not been found to be agents."""
        found = found_in(self.turns)
        return [card for card in self.board if card not in found]

    @property
    def guessable(self) -> list[str]:
        """The cards that this seat may still guess."""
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
