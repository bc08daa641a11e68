"""Cards, what hints have said of them, and the moves."""

from functools import lru_cache
from typing import Literal, NamedTuple

COLOURS = ("red", "yellow", "green", "blue", "white")
COPIES = {1: 3, 2: 2, 3: 2, 4: 2, 5: 1}
"""By rank, how many cards each colour has."""
RANKS = tuple(map(str, COPIES))
TOKENS = 8
LIVES = 3
PERFECT = len(COLOURS) * len(RANKS)


class Card(NamedTuple):
    """One card of the deck."""

    colour: str
    rank: int

    def __str__(self) -> str:
        return f"{self.colour} {self.rank}"

    def has(self, trait: str) -> bool:
        """Whether a hint of this colour or rank touches it."""
        return trait == self.colour or trait == RANKS[self.rank - 1]


FACES = tuple(Card(colour, rank) for colour in COLOURS for rank in COPIES)
DECK = tuple(card for card in FACES for _ in range(COPIES[card.rank]))


class Told(NamedTuple):
    """What hints have said of one card. A trait is a colour, or a rank as text."""

    traits: tuple[tuple[str, int], ...] = ()
    """Each that it has, and the turn on which that was first said."""
    denied: tuple[str, ...] = ()
    """Each that it lacks, unless that follows from one that it has."""

    @property
    def colour(self) -> str | None:
        """Its colour, if a hint has named it."""
        return next((trait for trait, _ in self.traits if trait in COLOURS), None)

    @property
    def rank(self) -> str | None:
        """Its rank, if a hint has named it."""
        return next((trait for trait, _ in self.traits if trait in RANKS), None)

    def after(self, trait: str, is_touched: bool, turn: int) -> "Told":
        """With one more hint to its holder."""
        kind = COLOURS if trait in COLOURS else RANKS
        if trait in self.denied or any(known in kind for known, _ in self.traits):
            return self
        if is_touched:
            return Told((*self.traits, (trait, turn)), tuple(each for each in self.denied if each not in kind))
        return Told(self.traits, tuple(sorted([*self.denied, trait])))


class Move(NamedTuple):
    """A play or a discard of the card in `slot`, or a hint of `trait` to the seat `to`. Slots count from 0."""

    kind: Literal["play", "discard", "hint"]
    slot: int = 0
    to: int = 0
    trait: str = ""

    def __str__(self) -> str:
        return f"hint {name(self.to)} {self.trait}" if self.kind == "hint" else f"{self.kind} {self.slot + 1}"


class Turn(NamedTuple):
    """A move as everyone saw it."""

    number: int
    seat: int
    move: Move
    touched: tuple[int, ...] = ()
    """The slots that a hint pointed to."""
    card: Card | None = None
    """The card that was played or discarded."""
    failed: bool = False
    unproved: bool = False
    """Whether a card was played that its hints and the table had not proved to fit."""

    @property
    def has_scored(self) -> bool:
        """Whether it added a card to a firework."""
        return self.move.kind == "play" and not self.failed


def name(seat: int) -> str:
    """What the prompts call a seat."""
    return f"P{seat + 1}"


_PLACES = range(5)
"""The most slots, and the most seats."""
_EVERY_MOVE = [
    *(Move("play", slot) for slot in _PLACES),
    *(Move("discard", slot) for slot in _PLACES),
    *(Move("hint", to=seat, trait=trait) for seat in _PLACES for trait in COLOURS + RANKS),
]
MOVES = {str(move): move for move in _EVERY_MOVE}
"""By their words."""


@lru_cache(maxsize=1024)
def hints_for(hand: tuple[Card, ...]) -> dict[str, tuple[int, ...]]:
    """Each trait that can be hinted to a hand, ranks first, with the slots that it would touch."""
    touched: dict[str, tuple[int, ...]] = dict.fromkeys(RANKS + COLOURS, ())
    for slot, (colour, rank) in enumerate(hand):
        touched[colour] += (slot,)
        touched[str(rank)] += (slot,)
    return {trait: slots for trait, slots in touched.items() if slots}
