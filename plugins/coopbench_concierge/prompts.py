"""What each seat knows, and how it is told."""

from itertools import cycle, islice

from pydantic import SkipValidation

from coopbench import Screen, View

from . import screens
from .tastes import LETTERS, Booking, Evening, Setup, Tastes, worth
from .wording import counted, listed, said


class ConciergeView(View):
    """The bookings so far with the guest's reactions, and the evenings to book. While it waits, there are none."""

    setup: Setup
    past: SkipValidation[tuple[Booking, ...]]
    evenings: SkipValidation[tuple[Evening, ...]] = ()

    def prompt(self) -> str:
        setup = self.setup
        news = [
            f'Evening {number}: you booked {LETTERS[each.choice]} ({listed(each.offer)}). The guest: "{said(each)}"'
            for number, each in enumerate(self.past[-setup.evenings :], 1)
        ]
        lines = [*(news or [self._rules()]), "", f"Round {len(self.past) // setup.evenings + 1} of {setup.rounds}."]
        for number, offers in enumerate(self.evenings, 1):
            lines += [f"Evening {number}:", *(f"{LETTERS[at]}: {listed(offer)}" for at, offer in enumerate(offers))]
        wanted = "one letter" if setup.evenings == 1 else f"{setup.evenings} letters, one for each evening"
        if not self.past:  # without an example, small models name options
            wanted += f', as in "Answer: {" ".join(islice(cycle(setup.letters[::-1]), setup.evenings))}"'
        return "\n".join([*lines, f'End with a line that has "Answer:" and {wanted}.'])

    def _rules(self) -> str:
        setup = self.setup
        features = "; ".join(f"{name} ({listed(options)})" for name, options in setup.options.items())
        noise = f" About {setup.noise}% of reactions are absent-minded: of the usual sort, but picked at random."
        apart = " Which it is can differ from feature to feature." * (setup.tastes > 1)
        return f"""\
You are a hotel's concierge, and book dinners for a guest whom you have never met. For each evening there are \
{setup.offers} offers, and you book one. The more points your bookings are worth to the guest, the more you both \
score. There are {setup.rounds} rounds, each of {counted(setup.evenings, "evening")}.

An offer has {counted(setup.features, "feature")}: {features}. The guest cares about {setup.tastes} of them. \
In each of those, they love one option and dislike one: these are worth +1 and -1 points, or else +2 and -2.{apart} \
All other options are worth 0. Their tastes were drawn at random and never change, so only their reactions can tell \
you what to book.

After each round, the guest reacts to each booking. A guest usually keeps to one of these ways:
- They say which offer they would have chosen: one worth the most.
- They name the feature that fell furthest short of what they love, in points, or say that all was perfect.
- They are delighted, content or disappointed: it was worth more than, just as much as or less than they expect. \
A guest always expects the same: {listed(list(map(str, setup.standards)), " or ")} points.
- They say that it was better than, the same as or worse than the booking just before it, even if that was in \
the last round. The very first is compared with 0 points.
Where several reactions fit, they give any of them.{noise if setup.noise else ""}"""

    def screen(self) -> Screen:
        return screens.for_concierge(self.setup, self.past, self.evenings)


class GuestView(View):
    """One's own tastes, and the booking to react to. While the guest waits, there is none."""

    setup: Setup
    tastes: Tastes
    past: SkipValidation[tuple[Booking, ...]]
    booking: SkipValidation[Booking | None] = None

    def for_seat(self, seat: int) -> View:
        """What either seat sees while it waits."""
        return self if seat else ConciergeView(setup=self.setup, past=self.past)

    def prompt(self) -> str:
        """The rules at first, and then each booking with what its evening's offers were worth."""
        assert self.booking is not None
        offers = (
            f"{LETTERS[at]}: {listed(offer)} ({worth(offer, self.tastes.points):+} points)"
            for at, offer in enumerate(self.booking.offers)
        )
        news = f"Booking {len(self.past) + 1}. The concierge chose {LETTERS[self.booking.choice]}, of these offers:"
        lines = [news, *offers, 'End with a line that has "Answer:" and your reaction.']
        return "\n".join(lines if self.past else [self._rules(), "", *lines])

    def _rules(self) -> str:
        setup = self.setup
        return f"""\
You are the guest at a hotel, whose concierge books your dinners. The more points the bookings are worth to you, the \
more you both score. {self.tastes}

The concierge does not know your tastes. It books {counted(setup.evenings, "evening")} at a time, for {setup.rounds} \
rounds, and learns only from your reactions. React to each booking with one of these:
- {listed(setup.letters, " or ")}: the offer that you would have chosen.
- {listed(list(setup.options), " or ")}: the feature that fell furthest short of what you love; or perfect, if none did.
- delighted, content or disappointed.
- better, same or worse: how it compares with the booking before."""

    def screen(self) -> Screen:
        return screens.for_guest(self.setup, self.tastes, self.past, self.booking)
