"""What follows from hints and from the cards in sight. A set of cards is an int, with a bit for each of `FACES`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from .cards import COLOURS, COPIES, FACES, RANKS, Card, Told

Cards = int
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
    """The outlook of one position."""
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
