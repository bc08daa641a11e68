"""What a seat knows. Prompts, screens and bots all start from this."""

from collections.abc import Callable

from pydantic import SkipValidation

from coopbench import View

from .cards import Card, Cards, Told, Turn, allowed_by, outlook, unseen
from .wording import in_short


class Knowledge(View):
    """The table as one seat sees it. The tuples come straight from the rules, and checking them would be slow."""

    seat: int
    to_move: int
    turn: int
    hands: SkipValidation[tuple[tuple[Card, ...], ...]]
    """By seat. This seat's own is empty."""
    told: SkipValidation[tuple[tuple[Told, ...], ...]]
    fireworks: tuple[int, ...]
    """In the order of `COLOURS`."""
    discards: SkipValidation[tuple[Card, ...]]
    tokens: int
    lives: int
    deck: int
    last_turns: int
    turns: SkipValidation[tuple[Turn, ...]]
    """The latest moves, and before them some that show what a partner means by a hint."""
    moves: tuple[str, ...]
    keep_fireworks: bool
    deductions: bool

    @property
    def others(self) -> list[int]:
        """The other seats, in the order in which they move after this one."""
        return [(self.seat + step) % len(self.hands) for step in range(1, len(self.hands))]

    @property
    def last_round(self) -> tuple[Turn, ...]:
        """The last move of each seat that has made one, the earliest first."""
        return self.turns[-len(self.hands) :]

    def possibilities(self, seat: int, spell: Callable[[Cards], str] = in_short) -> list[str]:
        """For each of a seat's cards, what it can be. Of another's hand, only what is open to all is counted."""
        table = outlook(self.fireworks, self.discards)
        possible = unseen(table, self.hands)[1] if seat == self.seat else table.in_play
        return [spell(allowed_by(told) & possible) for told in self.told[seat]]
