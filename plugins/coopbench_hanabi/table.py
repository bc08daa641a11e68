"""The cards and the moves, the whole state of a game, and what each move does to it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

COLOURS = ("red", "yellow", "green", "blue", "white")
COPIES = {1: 3, 2: 2, 3: 2, 4: 2, 5: 1}
"""By rank, how many cards each colour has."""
RANKS = tuple(map(str, COPIES))
TOKENS = 8
LIVES = 3
PERFECT = len(COLOURS) * len(RANKS)


Cards = int


class Card(NamedTuple):
    """One card of the deck."""

    colour: str
    rank: int

    def __str__(self) -> str:
        return f"{self.colour} {self.rank}"

    def has(self, trait: str) -> bool:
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
        return next((trait for trait, _ in self.traits if trait in COLOURS), None)

    @property
    def rank(self) -> str | None:
        return next((trait for trait, _ in self.traits if trait in RANKS), None)

    def after(self, trait: str, is_touched: bool, turn: int) -> "Told":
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


BIT = {card: 1 << place for place, card in enumerate(FACES)}
ALL = sum(BIT.values())
_WITH = {trait: sum(BIT[card] for card in FACES if card.has(trait)) for trait in COLOURS + RANKS}


class Outlook(NamedTuple):
    """What the fireworks and the discards say of every card."""

    playable: Cards
    useless: Cards
    """Played already, or above a rank of which every copy is lost."""
    last: Cards
    """Still needed, and the only copy left."""
    left: dict[Card, int]
    """The copies that are in a hand or in the deck."""
    in_play: Cards
    """Those with any such copy."""


@lru_cache(maxsize=1024)
def outlook(fireworks: tuple[int, ...], discards: tuple[Card, ...]) -> Outlook:
    lost: dict[str, tuple[int, ...]] = dict.fromkeys(COLOURS, ())
    for colour, rank in discards:
        lost[colour] += (rank,)
    playable, useless, last, left, in_play = zip(*map(_of_colour, COLOURS, fireworks, lost.values()), strict=True)
    copies = {card: count for each in left for card, count in each.items()}
    return Outlook(sum(playable), sum(useless), sum(last), copies, sum(in_play))


@lru_cache(maxsize=10_000)
def _of_colour(colour: str, height: int, lost: tuple[int, ...]) -> Outlook:
    left = {Card(colour, rank): copies - lost.count(rank) - (rank <= height) for rank, copies in COPIES.items()}
    needed = list(takewhile(left.get, list(left)[height:]))
    return Outlook(
        playable=_set_of(needed[:1]),
        useless=_set_of(card for card in left if card not in needed),
        last=_set_of(card for card in needed if left[card] == 1),
        left=left,
        in_play=_set_of(card for card in left if left[card]),
    )


def _set_of(cards: Iterable[Card]) -> Cards:
    return sum(BIT[card] for card in cards)


def unseen(table: Outlook, hands: Iterable[Iterable[Card]]) -> tuple[dict[Card, int], Cards]:
    """For one who sees these hands, the copies of each card that are out of sight; and the cards with any."""
    left, possible = table.left.copy(), table.in_play
    for hand in hands:
        for card in hand:
            left[card] -= 1
            if not left[card]:
                possible &= ~BIT[card]
    return left, possible


@lru_cache(maxsize=50_000)
def allowed_by(told: Told) -> Cards:
    """What a card can be, by its hints alone."""
    cards = ALL
    for trait, _ in told.traits:
        cards &= _WITH[trait]
    for trait in told.denied:
        cards &= ~_WITH[trait]
    return cards


def narrowed(hand: Sequence[Cards], trait: str, touched: Sequence[int]) -> list[Cards]:
    """What each card of a hand can be after one more hint."""
    having = _WITH[trait]
    return [cards & (having if slot in touched else ~having) for slot, cards in enumerate(hand)]


def chance_among(cards: Cards, among: Cards, copies: Mapping[Card, int]) -> float:
    """That a card which is one of `cards` is also one of `among`, by the copies of each that are out of sight."""
    if not cards & among:
        return 0
    if not cards & ~among:
        return 1
    return sum(copies[card] for card in members(cards & among)) / sum(copies[card] for card in members(cards))


def members(cards: Cards) -> list[Card]:
    """The cards of a set, in the order of `FACES`."""
    return [card for card, bit in BIT.items() if cards & bit]


class Table:
    """A game in play. It holds every secret, so seats get only views of it."""

    def __init__(self, deck: Sequence[Card], players: int, first: int) -> None:
        self.deck = list(reversed(deck))
        self.hands = [[self.deck.pop() for _ in range(hand_size(players))] for _ in range(players)]
        """The oldest card first."""
        self.told = [[Told()] * len(hand) for hand in self.hands]
        self.fireworks = dict.fromkeys(COLOURS, 0)
        self.discards: tuple[Card, ...] = ()
        """Sorted."""
        self.outlook = outlook(self.heights, self.discards)
        self.needed_discards = [0] * players
        self.tokens, self.lives = TOKENS, LIVES
        self.seat = first
        self.turns: list[Turn] = []
        self.last_turns = players
        """How many turns are left once the deck is empty."""

    @property
    def points(self) -> int:
        return sum(self.fireworks.values())

    @property
    def heights(self) -> tuple[int, ...]:
        """Of the fireworks, in the order of `COLOURS`."""
        return tuple(self.fireworks.values())

    @property
    def is_over(self) -> bool:
        return self.lives == 0 or self.last_turns == 0 or self.points == PERFECT

    def legal_moves(self) -> dict[str, Move]:
        """The moves of the seat whose turn it is, by the words for each."""
        slots = range(len(self.hands[self.seat]))
        moves = [Move("play", slot) for slot in slots]
        moves += [Move("discard", slot) for slot in slots if self.tokens < TOKENS]
        for seat, hand in enumerate(self.hands):
            if self.tokens and seat != self.seat:
                traits = hints_for(tuple(hand))
                moves += [Move("hint", to=seat, trait=trait) for trait in COLOURS + RANKS if trait in traits]
        return {str(move): move for move in moves}

    def loses_a_needed_card(self, move: Move) -> bool:
        """Whether the move that is about to be made is a discard that lowers the best score within reach."""
        return move.kind == "discard" and bool(BIT[self.hands[self.seat][move.slot]] & self.outlook.last)

    def make(self, move: Move) -> None:
        if not self.deck:
            self.last_turns -= 1
        self.turns.append(self._hint(move) if move.kind == "hint" else self._use_card(move))
        self.seat = (self.seat + 1) % len(self.hands)

    def _is_proved(self, told: Told) -> bool:
        """By what is open to all. What its holder sees besides would give the others' cards away."""
        return not allowed_by(told) & self.outlook.in_play & ~self.outlook.playable

    def _hint(self, move: Move) -> Turn:
        number, touched = len(self.turns) + 1, hints_for(tuple(self.hands[move.to]))[move.trait]
        self.tokens -= 1
        self.told[move.to] = [
            told.after(move.trait, slot in touched, number) for slot, told in enumerate(self.told[move.to])
        ]
        return Turn(number, self.seat, move, touched)

    def _use_card(self, move: Move) -> Turn:
        self.needed_discards[self.seat] += self.loses_a_needed_card(move)
        card = self.hands[self.seat].pop(move.slot)
        told = self.told[self.seat].pop(move.slot)
        unproved = move.kind == "play" and not self._is_proved(told)
        fits = card.rank == self.fireworks[card.colour] + 1
        if move.kind == "discard":
            self.discards = tuple(sorted([*self.discards, card]))
            self.tokens += 1
        elif fits:
            self.fireworks[card.colour] += 1
            if card.rank == len(RANKS):
                self.tokens = min(TOKENS, self.tokens + 1)
        else:
            self.discards = tuple(sorted([*self.discards, card]))
            self.lives -= 1
        self.outlook = outlook(self.heights, self.discards)
        if self.deck:
            self.hands[self.seat].append(self.deck.pop())
            self.told[self.seat].append(Told())
        return Turn(len(self.turns) + 1, self.seat, move, card=card, failed=unproved and not fits, unproved=unproved)


def hand_size(players: int) -> int:
    return 5 if players < 4 else 4
