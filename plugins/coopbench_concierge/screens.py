"""The two seats' screens. An evening's offers stand side by side, so that each feature has a line."""

from collections.abc import Sequence
from typing import Literal

from coopbench import Card, Group, Screen

from .tastes import COMPARISONS, FEATURES, GRADES, LETTERS, PERFECT, PRAISE, Booking, Evening, Setup, Tastes, worth
from .wording import listed, option_of, said, signed

HISTORY = ("Dinner", "Booked", "The guest said")


def for_concierge(setup: Setup, past: Sequence[Booking], evenings: Sequence[Evening]) -> Screen:
    """What the guest said last, over a row of offers for each evening."""
    done, begun = divmod(len(past), setup.evenings)
    latest = past[-(begun or setup.evenings) :] if evenings or begun else ()
    news = Group(title="How the guest took your last bookings", cards=tuple(map(_verdict, latest)), size="small")
    groups = [
        Group(title=f"Evening {number}", cards=_offers(offers, str(number)), one_each=True)
        for number, offers in enumerate(evenings, 1)
    ]
    opening = "You know nothing of this guest yet. Book anything, and see how they react."
    return Screen(
        title=f"Round {done + 1} of {setup.rounds}",
        text="" if latest else opening if evenings else "The guest is at dinner.",
        groups=(news, *groups) if latest else tuple(groups),
        pick=len(evenings),
        columns=HISTORY,
        rows=history(past),
        label="Book one offer for each evening",
    )


def _verdict(booking: Booking) -> Card:
    """A reaction in a few words, over the offer that it speaks of."""
    reaction, offer = booking.reaction, booking.offer
    if reaction in LETTERS:
        chosen = booking.offers[LETTERS.index(reaction)]
        return Card(
            text="“My choice too”" if chosen == offer else "“I’d rather have had”", note=listed(chosen), tone="good"
        )
    if reaction in FEATURES:
        return Card(text=f"“Not {option_of(booking, reaction)}, please”", note=listed(offer), tone="bad")
    words = f"{reaction} {'as' if reaction == 'same' else 'than'} the last" if reaction in COMPARISONS else reaction
    return Card(text=f"“{words.capitalize()}”", note=listed(offer), tone=tone(PRAISE.get(reaction, 0)))


def _offers(offers: Evening, number: str) -> tuple[Card, ...]:
    named = zip(LETTERS, offers, strict=False)
    return tuple(Card(text=letter, note="\n".join(offer), reply=number + letter) for letter, offer in named)


def for_guest(setup: Setup, tastes: Tastes, past: Sequence[Booking], booking: Booking | None) -> Screen:
    """One's tastes, and the menu of reactions. The first of them are the offers themselves."""
    title, own = f"Dinner {len(past) + 1}", taste_cards(tastes, "Your tastes")
    if booking is None:
        return Screen(title=title, text="The concierge is booking.", groups=(own,), columns=HISTORY, rows=history(past))
    now, before = (worth(offer, tastes.points) for offer in (booking.offer, booking.before))
    groups = (
        own,
        valued(booking, tastes, "Say which you would have chosen", may_tap=True),
        _reactions("Or say what let it down", [*setup.options, PERFECT]),
        _reactions("Or how you feel, or how it compares", [*GRADES, *COMPARISONS]),
    )
    text = f"The concierge booked {LETTERS[booking.choice]}, worth {signed(now)} to you."
    text += f" The last dinner was worth {signed(before)}." * bool(past)
    return Screen(title=title, text=text, groups=groups, pick=1, label="Choose one reaction")


def _reactions(title: str, words: Sequence[str]) -> Group:
    return Group(title=title, cards=tuple(Card(text=word, reply=word) for word in words))


def valued(booking: Booking, tastes: Tastes, title: str, may_tap: bool = False) -> Group:
    """An evening's offers, with what each is worth to the guest."""
    cards = []
    for at, offer in enumerate(booking.offers):
        points, is_booked = worth(offer, tastes.points), at == booking.choice
        card = Card(
            text=f"{LETTERS[at]}: {signed(points)}",
            tone=tone(points),
            note="\n".join(offer),
            badge="booked" * is_booked,
            lit=is_booked,
            reply=LETTERS[at] if may_tap else None,
        )
        cards.append(card)
    return Group(title=title, cards=tuple(cards))


def tone(points: int) -> Literal["good", "bad", "plain"]:
    return "good" if points > 0 else "bad" if points < 0 else "plain"


def taste_cards(tastes: Tastes, title: str) -> Group:
    faces = (Card(text=f"{each.loves} +{each.weight}", note=f"{each.dislikes} −{each.weight}") for each in tastes.each)
    return Group(title=title, cards=tuple(faces), size="small")


def history(past: Sequence[Booking]) -> tuple[tuple[str, ...], ...]:
    return tuple((str(number), listed(each.offer), said(each)) for number, each in enumerate(past, 1))
