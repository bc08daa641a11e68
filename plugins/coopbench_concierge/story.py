"""What came of each move, and the rules for its error label."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Line, Mark, Screen, Step

from .bots import tally
from .prompts import ConciergeView, GuestView
from .rules import Deal, Outcome
from .screens import HISTORY, history, taste_cards, valued
from .tastes import LETTERS, Booking, Points, Tastes, aptness, worth
from .wording import listed, said, signed


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A turn is a round: its bookings, and then the reactions to them."""
    points = deal.tastes.points
    for _, view, move in steps:
        turn = len(view.past) // deal.setup.evenings + 1
        if isinstance(view, ConciergeView):
            booked = [
                Booking(offers, LETTERS.index(each), ()) for offers, each in zip(view.evenings, move, strict=True)
            ]
            worths = [signed(worth(each.offer, points)) for each in booked]
            text = f"booked {listed(move)}, worth {listed(worths)}"
            table = partial(_table, deal.tastes, view.past, booked, turn)
            yield Line(text, turn, mark=_misread(view, booked, points), table=table)
        else:
            booking = view.booking._replace(reaction=move)
            yield Line(f"said “{said(booking).removesuffix('.')}”", turn, mark=_untrue(view, booking), table=table)


def _misread(view: ConciergeView, booked: Sequence[Booking], points: Points) -> Mark | None:
    """It booked an evening's worst offer, which a plain tally of the reactions also put below all the others."""
    counts = tally(view.past)
    for booking in booked:
        others = [offer for offer in booking.offers if offer != booking.offer]
        if all(worth(booking.offer, by) < worth(offer, by) for offer in others for by in (points, counts)):
            return "misread"
    return None


def _untrue(view: GuestView, booking: Booking) -> Mark | None:
    """No attentive guest with these tastes would react so, whatever their standard."""
    manner = view.setup.manner_of(booking.reaction)
    place = view.setup.menu[manner].index(booking.reaction)
    by_standard = (aptness(manner, booking, view.tastes.points, standard) for standard in view.setup.standards)
    return None if any(fits[place] == max(fits) for fits in by_standard) else "blunder"


def _table(tastes: Tastes, past: Sequence[Booking], booked: Sequence[Booking], turn: int) -> Screen:
    evenings = (valued(each, tastes, f"Evening {number}") for number, each in enumerate(booked, 1))
    groups = (taste_cards(tastes, "The guest’s tastes, which the concierge cannot see"), *evenings)
    return Screen(title=f"Round {turn}", groups=groups, columns=HISTORY, rows=history(past))
