"""What follows from hints and from the cards in sight. A set of cards is an int, with a bit for each of `FACES`."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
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
    lost, left = Counter(discards), {}
    playable = useless = last = in_play = 0
    for place, height in enumerate(fireworks):
        is_blocked = False
        for card in FACES[place * len(RANKS) : (place + 1) * len(RANKS)]:
            copies = left[card] = COPIES[card.rank] - lost.get(card, 0) - (card.rank <= height)
            is_blocked = is_blocked or (card.rank > height and not copies)
            if copies:
                in_play |= BIT[card]
            if card.rank <= height or is_blocked:
                useless |= BIT[card]
                continue
            if card.rank == height + 1:
                playable |= BIT[card]
            if copies == 1:
                last |= BIT[card]
    return Outlook(playable, useless, last, left, in_play)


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


def narrowed(cards: Cards, trait: str, is_touched: bool) -> Cards:
    """What a card can be after one more hint to its holder."""
    return cards & _WITH[trait] if is_touched else cards & ~_WITH[trait]


def members(cards: Cards) -> list[Card]:
    """The cards of a set, in the order of `FACES`."""
    return [card for card, bit in BIT.items() if cards & bit]
