"""The rules: round after round, the concierge books some evenings, and the guest reacts to each booking."""

from contextlib import suppress
from functools import partial
from random import Random
from typing import Literal

from pydantic import Field

import coopbench
from coopbench import Forfeit, Instance, Play, answer_each, answer_option, ask, lenient

from .prompts import ConciergeView, GuestView
from .tastes import FEATURES, LETTERS, WEIGHTS, Booking, Evening, Setup, Taste, Tastes, worth

CONCIERGE, GUEST = 0, 1


class Settings(coopbench.Settings):
    """How much there is to learn, and from how much."""

    features: int = Field(default=6, ge=1, le=len(FEATURES), description="features of an offer")
    tastes: int = Field(default=3, ge=1, le=3, description="features that the guest cares about, if there are so many")
    offers: int = Field(default=4, ge=2, le=len(LETTERS), description="offers for an evening, and options of a feature")
    rounds: int = Field(default=8, ge=2, le=30, description="rounds in a guest's stay")
    evenings: int = Field(default=3, ge=1, le=5, description="evenings to book in a round")
    noise: int = Field(
        default=10, ge=0, le=50, description="the percentage of a drawn guest's reactions that is random"
    )


class Deal(Instance):
    """The guest's tastes, and each round's evenings. Neither says anything of the other."""

    setup: Setup
    tastes: Tastes
    rounds: tuple[tuple[Evening, ...], ...]


class Outcome(coopbench.Outcome):
    """By evening, the points of the booking, and of the worst and the best offer."""

    ending: Literal["finished", "forfeit"]
    tastes: Tastes
    booked: tuple[int, ...]
    worst: tuple[int, ...]
    best: tuple[int, ...]

    def describe(self) -> str:
        cut_short = "A player ran out of tries, and the evenings left were worth 0. " * (self.ending == "forfeit")
        bounds = f"The worst offers came to {sum(self.worst)}, and the best to {sum(self.best)}."
        return f"{cut_short}The bookings came to {sum(self.booked)} points. {bounds}"


def deal(settings: Settings, rng: Random) -> Deal:
    """All tastes are equally likely, and an evening has each option of each feature in one of its offers."""
    cares_for = min(settings.tastes, settings.features)
    setup = Setup(**settings.model_dump(exclude={"retries", "tastes"}), tastes=cares_for)
    features = setup.options
    tastes = []
    for name in sorted(rng.sample(list(features), cares_for), key=list(features).index):
        loves, dislikes = rng.sample(features[name], 2)
        tastes.append(Taste(feature=name, loves=loves, dislikes=dislikes, weight=rng.choice(WEIGHTS)))

    def evening() -> Evening:
        return tuple(zip(*(rng.sample(options, len(options)) for options in features.values()), strict=True))

    rounds = tuple(tuple(evening() for _ in range(settings.evenings)) for _ in range(settings.rounds))
    return Deal(setup=setup, tastes=Tastes(each=tuple(tastes)), rounds=rounds)


def play(deal: Deal) -> Play[Outcome]:
    """A forfeit ends the stay, and each evening left counts as an average offer. So form alone earns nothing."""
    setup = deal.setup
    read_choices = lenient(partial(answer_each, options=setup.letters, count=setup.evenings))
    read_reaction = lenient(partial(answer_option, options=[each for own in setup.menu.values() for each in own]))
    bookings: list[Booking] = []
    with suppress(Forfeit):
        for evenings in deal.rounds:
            concierge = ConciergeView(setup=setup, past=tuple(bookings), evenings=evenings)
            guest = GuestView(setup=setup, tastes=deal.tastes, past=concierge.past)
            choices = yield from ask(CONCIERGE, concierge, read_choices, meanwhile=guest.for_seat)
            for offers, letter in zip(evenings, choices, strict=True):
                bookings.append(Booking(offers, LETTERS.index(letter), bookings[-1].offer if bookings else ()))
            if len(bookings) == setup.rounds * setup.evenings:
                return _outcome(deal, bookings, "finished")
            for place in range(len(concierge.past), len(bookings)):
                guest = GuestView(
                    setup=setup, tastes=deal.tastes, past=tuple(bookings[:place]), booking=bookings[place]
                )
                reaction = yield from ask(GUEST, guest, read_reaction, meanwhile=guest.for_seat)
                bookings[place] = bookings[place]._replace(reaction=reaction)
    return _outcome(deal, bookings, "forfeit")


def _outcome(deal: Deal, bookings: list[Booking], ending: Literal["finished", "forfeit"]) -> Outcome:
    """The score runs from the worst offers to the best, so a guest with the opposite tastes would give 1 less it."""
    points = deal.tastes.points
    worths = [[worth(offer, points) for offer in offers] for evenings in deal.rounds for offers in evenings]
    worst, best = tuple(map(min, worths)), tuple(map(max, worths))
    booked = tuple(worth(booking.offer, points) for booking in bookings)
    spread = sum(best) - sum(worst)
    score = (sum(booked) - sum(worst)) / spread if spread else 0.5
    return Outcome(ending=ending, score=score, tastes=deal.tastes, booked=booked, worst=worst, best=best)
