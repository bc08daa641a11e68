"""What a seat can tell at a glance, from its view alone. The cues are made of this."""

from collections.abc import Sequence

from ..cards import Told
from ..deduction import BIT, Cards, allowed_by, chance_among, outlook, unseen
from ..view import Knowledge


class Sight:
    """One view, with what follows from it."""

    def __init__(self, view: Knowledge) -> None:
        self.view, self.table = view, outlook(view.fireworks, view.discards)
        copies, possible = unseen(self.table, view.hands)
        self.known = [[allowed_by(told) & self.table.in_play for told in hand] for hand in view.told]
        """By seat and slot, what the card can be, as far as is open to all."""
        own = [cards & possible for cards in self.known[view.seat]]
        self.fit = [chance_among(cards, self.table.playable, copies) for cards in own]
        self.useless = [chance_among(cards, self.table.useless, copies) for cards in own]
        self.last = [chance_among(cards, self.table.last, copies) for cards in own]
        """For each of its own cards, the chance that it fits, is useless, or is the last copy."""
        self.own_turns = [turn for turn in view.turns if turn.seat == view.seat]
        self.news = [turn for turn in view.turns[1 - len(view.hands) :] if turn.seat != view.seat]
        """The others' moves since its own."""
        hints = [turn for turn in self.news if turn.move.kind == "hint" and turn.move.to == view.seat]
        self.hinted, self.touched = (hints[-1].move.trait, hints[-1].touched) if hints else ("", ())
        """The hint that it has just had, if any."""
        self.hopeful = [slot for slot in self.touched if self.fit[slot]]

    def must_fit(self, cards: Cards) -> bool:
        """Whether a card that is one of these can be played."""
        return not cards & ~self.table.playable

    def must_be_useless(self, cards: Cards) -> bool:
        """Whether a card that is one of these is of no more use."""
        return not cards & ~self.table.useless

    def holding(self, seat: int, cards: Cards) -> list[int]:
        """The slots in which another seat has one of these cards."""
        return [slot for slot, card in enumerate(self.view.hands[seat]) if BIT[card] & cards]

    def wanted(self, seat: int) -> list[int]:
        """The slots of another seat's cards that fit, though it cannot be sure of that."""
        return [slot for slot in self.holding(seat, self.table.playable) if not self.must_fit(self.known[seat][slot])]


def untouched(hand: Sequence[Told]) -> list[int]:
    """The slots that no hint has touched, the oldest first."""
    return [slot for slot, told in enumerate(hand) if not told.traits]
