"""The drawn guests, and the bots that a user can name. Every bot can take either seat."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from random import Random

import coopbench
from coopbench import Bot, Population

from .prompts import ConciergeView, GuestView
from .rules import Settings
from .tastes import FEATURES, LETTERS, PRAISE, Booking, Evening, Points, aptness, worth
from .wording import option_of

KINDS = {
    "points": "says which offer they would have chosen",
    "explains": "names the feature that fell furthest short",
    "rates": "is delighted, content or disappointed, by a standard of their own",
    "compares": "compares each booking with the one before",
}


class Habits(coopbench.Habits):
    """How a guest reacts. Their tastes are in the deal, since they decide the score whoever is the guest."""

    manner: str
    standard: int = 0
    distraction: int = 0
    """Their share of random reactions, as a percentage of the setting `noise`."""

    def describe(self) -> str:
        return f"The guest {KINDS[self.manner]}."


def draw(kind: str, settings: Settings, rng: Random) -> Habits:
    standard = rng.randrange(min(settings.tastes, settings.features)) if kind == "rates" else 0
    return Habits(manner=kind, standard=standard, distraction=rng.randint(50, 150))


def react(habits: Habits, view: GuestView, rng: Random) -> str:
    """One of the reactions that fit best, unless the guest is absent-minded."""
    assert view.booking is not None
    menu = view.setup.menu[habits.manner]
    if rng.randrange(100 * 100) < view.setup.noise * habits.distraction:
        return rng.choice(menu)
    fits = aptness(habits.manner, view.booking, view.tastes.points, habits.standard)
    return rng.choice([reaction for reaction, fit in zip(menu, fits, strict=True) if fit == max(fits)])


def _best(offers: Evening, points: Points, rng: Random) -> int:
    worths = [worth(offer, points) for offer in offers]
    return rng.choice([at for at, each in enumerate(worths) if each == max(worths)])


def _book(points: Points, view: ConciergeView, rng: Random) -> str:
    return " ".join(LETTERS[_best(offers, points, rng)] for offers in view.evenings)


def informed(habits: Habits, view: ConciergeView, rng: Random) -> str:
    """The best offers, by the tastes in its briefing."""
    assert view.briefing is not None
    return _book(view.briefing.secrets.points, view, rng)


def adaptive(view: ConciergeView, rng: Random) -> str:
    """The offers that are worth most on average, over all tastes, each weighed by how well it explains the guest."""
    from .bayes import posterior  # it needs numpy, which listing the games should not load

    return _book(view.briefing.secrets.points if view.briefing else posterior(view.setup, view.past), view, rng)


def tally(past: Iterable[Booking]) -> Points:
    """By option, how often it was praised, less how often it was blamed."""
    counts = Counter[str]()
    for booking in past:
        reaction = booking.reaction
        if reaction in LETTERS:
            for at, offer in enumerate(booking.offers):
                counts.update(dict.fromkeys(offer, len(booking.offers) - 1 if LETTERS[at] == reaction else -1))
        elif reaction in FEATURES:
            counts.update(booking.offer)
            counts[option_of(booking, reaction)] -= len(booking.offer)
        elif reaction in PRAISE:
            counts.update(dict.fromkeys(booking.offer, PRAISE[reaction]))
            if reaction in ("better", "worse"):
                counts.subtract(dict.fromkeys(booking.before, PRAISE[reaction]))
    return counts


def by_tally(rounds: int, view: ConciergeView, rng: Random) -> str:
    """The offers that were most praised in the last so many rounds."""
    return _book(tally(view.past[-rounds * view.setup.evenings :]), view, rng)


def routine(view: ConciergeView, rng: Random) -> str:
    """What it has booked least. That gains no more than chance, but is steadier, and so a sharper zero for a scale."""
    novelty = Counter[str]()
    novelty.subtract(option for booking in view.past for option in booking.offer)
    letters = []
    for offers in view.evenings:
        choice = _best(offers, novelty, rng)
        novelty.subtract(offers[choice])
        letters.append(LETTERS[choice])
    return " ".join(letters)


def random(view: ConciergeView | GuestView, rng: Random) -> str:
    if isinstance(view, GuestView):
        return rng.choice(rng.choice(list(view.setup.menu.values())))
    return " ".join(rng.choice(view.setup.letters) for _ in view.evenings)


def _in_either_seat(book: Callable[[ConciergeView, Random], str], manner: str) -> Bot:
    """As the guest, it is never absent-minded."""

    def bot(view: ConciergeView | GuestView, rng: Random) -> str:
        return react(Habits(manner=manner), view, rng) if isinstance(view, GuestView) else book(view, rng)

    return bot


POPULATION = Population(kinds=KINDS, draw=draw, partner=react, informed=informed)
BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": _in_either_seat(partial(by_tally, 30), "points"),
    "anchor-b": _in_either_seat(partial(by_tally, 3), "explains"),
    "anchor-c": _in_either_seat(partial(by_tally, 1), "compares"),
    "routine": _in_either_seat(routine, "points"),
    "adaptive": _in_either_seat(adaptive, "points"),
}
REFERENCES = {
    "routine": "books a little of everything, whatever the guest says",
    "adaptive": "weighs all possible tastes by the guest's reactions, with Bayes' rule",
}
