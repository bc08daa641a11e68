"""What people are told before a stay, and at its end."""

from coopbench import Card, Group, Screen, View

from .rules import Outcome, Settings
from .screens import taste_cards, tone
from .wording import counted, signed


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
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
    """The guest's tastes, and what each dinner was worth."""
    dinners = (
        Card(text=signed(booked), note="the best" if booked == best else f"of {signed(best)}", tone=tone(booked))
        for booked, best in zip(outcome.booked, outcome.best, strict=False)
    )
    groups = (
        taste_cards(outcome.tastes, "The guest’s tastes"),
        Group(title="Each dinner, in order", cards=tuple(dinners)),
    )
    return Screen(title="The stay is over", text=outcome.describe(), groups=groups)
