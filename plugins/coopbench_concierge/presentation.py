"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step, View

from .bots import tally
from .prompts import ConciergeView, GuestView
from .rules import Deal, Outcome, Settings
from .screens import HISTORY, history, taste_cards, tone, valued
from .tastes import LETTERS, Booking, Points, Tastes, aptness, worth
from .wording import counted, listed, said, signed


def instructions(settings: Settings) -> str:
    noise = " Now and then, a guest is absent-minded, and a reaction means nothing." * bool(settings.noise)
    return f"""\
One of you is a hotel’s concierge, and the other a guest. The concierge books the guest’s dinners, without knowing \
what the guest likes.

A dinner has {counted(settings.features, "feature")}, such as its cuisine. The guest cares about \
{min(settings.tastes, settings.features)} of them. In each, the guest loves one option and dislikes one, which add and \
take away 1 or 2 points.

In each of {settings.rounds} rounds, the concierge books {counted(settings.evenings, "evening")}, choosing one of \
{settings.offers} offers for each. The guest then reacts to each dinner: by naming the offer they would have chosen, \
by saying what let it down or how they feel, or by comparing it with the dinner before.{noise}

You share the score. The best offers would make 100%, the worst 0%, and booking blindly about 50%."""


def debrief(view: View, outcome: Outcome, seat: int) -> Screen:
    dinners = (
        Card(text=signed(booked), note="the best" if booked == best else f"of {signed(best)}", tone=tone(booked))
        for booked, best in zip(outcome.booked, outcome.best, strict=False)
    )
    groups = (
        taste_cards(outcome.tastes, "The guest’s tastes"),
        Group(title="Each dinner, in order", cards=tuple(dinners)),
    )
    return Screen(title="The stay is over", text=outcome.describe(), groups=groups)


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
