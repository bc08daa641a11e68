"""What a seat knows. Prompts, screens and bots all start from this."""

from collections.abc import Callable

from pydantic import SkipValidation

from coopbench import View

from .table import BIT, Card, Cards, Told, Turn, allowed_by, chance_among, outlook, unseen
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


class Deductions:
    """What follows from one view, with no convention. Every bot that thinks starts from this."""

    def __init__(self, view: Knowledge) -> None:
        self.view = view
        self.table = outlook(view.fireworks, view.discards)
        self._copies, possible = unseen(self.table, view.hands)
        self.known = [[allowed_by(told) & self.table.in_play for told in hand] for hand in view.told]
        """By seat and slot, what the card can be, as far as is open to all."""
        self.own = [cards & possible for cards in self.known[view.seat]]
        self.slots = range(len(self.own))

    def must_fit(self, cards: Cards) -> bool:
        """Whether a card that is one of these can be played."""
        return not cards & ~self.table.playable

    def must_be_useless(self, cards: Cards) -> bool:
        return not cards & ~self.table.useless

    def holding(self, seat: int, cards: Cards) -> list[int]:
        """The slots in which another seat has one of these cards."""
        return [slot for slot, card in enumerate(self.view.hands[seat]) if BIT[card] & cards]

    def wanted(self, seat: int) -> list[int]:
        """The slots of another seat's cards that fit, though it cannot be sure of that."""
        return [slot for slot in self.holding(seat, self.table.playable) if not self.must_fit(self.known[seat][slot])]

    def chance(self, slot: int, among: Cards) -> float:
        """That one of its own cards is among these."""
        return chance_among(self.own[slot], among, self._copies)
