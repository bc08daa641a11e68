"""What is on offer, what a guest thinks of it, and the four manners in which a guest can say so."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from coopbench import Frozen

FEATURES = {
    "cuisine": ("Thai", "Greek", "French", "Mexican"),
    "location": ("harbour", "park", "market", "hilltop"),
    "seating": ("booth", "terrace", "counter", "window"),
    "music": ("jazz", "piano", "folk", "opera"),
    "lighting": ("candles", "lanterns", "neon", "firelight"),
    "meal": ("buffet", "tapas", "banquet", "grill"),
    "ride": ("taxi", "tram", "ferry", "bicycle"),
    "show": ("magic", "comedy", "dancing", "quiz"),
}
WEIGHTS = (1, 2)
LETTERS = tuple("ABCD")
PERFECT = "perfect"
GRADES = ("delighted", "content", "disappointed")
COMPARISONS = ("better", "same", "worse")
PRAISE = {PERFECT: 1, "delighted": 1, "disappointed": -1, "better": 1, "worse": -1}
MANNERS = ("points", "explains", "rates", "compares")

Offer = tuple[str, ...]
"""One option of each feature."""
Evening = tuple[Offer, ...]
Points = Mapping[str, Any]
"""By option, what it adds to an offer; and by feature, what its loved option adds. Each is a number, or an array."""


class Setup(Frozen):
    """What both seats know from the start."""

    features: int
    tastes: int
    offers: int
    rounds: int
    evenings: int
    noise: int

    @property
    def options(self) -> dict[str, tuple[str, ...]]:
        """By feature. Each has as many as an evening has offers."""
        return {name: options[: self.offers] for name, options in islice(FEATURES.items(), self.features)}

    @property
    def letters(self) -> tuple[str, ...]:
        return LETTERS[: self.offers]

    @property
    def standards(self) -> range:
        """The points that a guest may expect of a dinner."""
        return range(self.tastes)

    @property
    def menu(self) -> dict[str, tuple[str, ...]]:
        """By manner, its reactions."""
        return dict(zip(MANNERS, [self.letters, (*self.options, PERFECT), GRADES, COMPARISONS], strict=True))

    def manner_of(self, reaction: str) -> str:
        """No two manners share a reaction."""
        return next(manner for manner, reactions in self.menu.items() if reaction in reactions)


class Taste(Frozen):
    """One feature that a guest cares about."""

    feature: str
    loves: str
    dislikes: str
    weight: int


class Tastes(Frozen):
    """All that a guest cares about."""

    each: tuple[Taste, ...]

    @cached_property
    def points(self) -> Points:
        """Whatever it does not care about adds 0."""
        points = defaultdict[str, int](int)
        for taste in self.each:
            points |= {taste.feature: taste.weight, taste.loves: taste.weight, taste.dislikes: -taste.weight}
        return points

    def __str__(self) -> str:
        words = (f"{each.loves} +{each.weight} and {each.dislikes} -{each.weight}" for each in self.each)
        return f"The guest's tastes, in points: {'; '.join(words)}. Everything else is worth 0."


class Booking(NamedTuple):
    """One evening's offers, the place of the one that was booked, and the guest's reaction once there is one."""

    offers: Evening
    choice: int
    before: Offer
    """What was booked for the evening before. For the first it is empty, and so worth 0."""
    reaction: str = ""

    @property
    def offer(self) -> Offer:
        return self.offers[self.choice]


def worth(offer: Offer, points: Points) -> Any:
    return sum(points[option] for option in offer)


def aptness(manner: str, booking: Booking, points: Points, standard: Any) -> list[Any]:
    """How well each reaction of a manner's menu fits a booking. An attentive guest gives one that fits best."""
    if manner == "points":
        return [worth(offer, points) for offer in booking.offers]
    if manner == "explains":
        shortfalls = [
            points[feature] - points[option] for feature, option in zip(FEATURES, booking.offer, strict=False)
        ]
        return [*shortfalls, sum(shortfalls) == 0]
    lead = worth(booking.offer, points) - (standard if manner == "rates" else worth(booking.before, points))
    return [lead > 0, lead == 0, lead < 0]
