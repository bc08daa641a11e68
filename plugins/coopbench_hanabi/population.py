"""The drawn partners. They differ most in what they take a hint to mean."""

from random import Random

from coopbench import Habits, Population

from .conventions import COMMON, NEWEST, NONE, OLDEST, PAIRS, Belief, Convention
from .prompts import SeatView
from .strategy import Thinker

KINDS = {
    "literal": "takes a hint for no more than it says",
    "odd": "takes any hint as a signal, by rules that few would guess",
    "person": "is fitted to one recorded person's moves",
    "odd-ranks": "has an odd signal for ranks, and a common one for colours",
    "common": "takes a hint as a signal to play the newest or the oldest card that it touches",
    "odd-colours": "has an odd signal for colours, and a common one for ranks",
}
TRUST, RISK = (1, 0.8, 0.7), (0, 0.3, 0.5)
_OF_LITERAL, _OF_PEOPLE = {NONE: 0.5, "newest": 0.25, "oldest": 0.25}, {NONE: 0.2, "newest": 0.68, "oldest": 0.12}
"""Neither kind has a signal. But their hints mostly touch a card that fits, so it pays to allow for one."""


class Person(Habits):
    """One of the recorded people, by their place among the weights."""

    person: int

    def describe(self) -> str:
        """What the people have in common. No words tell one's weights from another's."""
        return (
            "It imitates one person, and has no fixed signal. It mostly hints at cards that fit, and often plays a "
            "card that a hint has touched, usually the newest and at once, although that is not proved to fit."
        )


def draw(kind: str, settings: object, rng: Random) -> Person | Convention:
    """One partner of a kind."""
    if kind == "person":
        from .people.model import people  # numpy would slow the start of every command

        return Person(person=rng.randrange(people()))
    ranks, colours = rng.choice(PAIRS[kind])
    return Convention(
        ranks=ranks,
        colours=colours,
        warns=kind == "common" and rng.random() < 0.5,
        discards=rng.choice([OLDEST, OLDEST, NEWEST]),
        gamble=rng.choice([1, 1, 0.9, 0.8, 0.7]),
        plenty=rng.randint(2, 6) if kind == "literal" else rng.randint(5, 8),
        terse=kind.startswith("odd") and rng.random() < 0.4,
    )


def partner(habits: Person | Convention, view: SeatView, rng: Random) -> str:
    """Its move."""
    if isinstance(habits, Convention):
        return str(Thinker(view, habits).move())
    from .people.model import fitted, likeliest_move

    return str(likeliest_move(view, fitted(), habits.person))


def informed(habits: Person | Convention, view: SeatView, rng: Random) -> str:
    """Take up the partner's signals."""
    if isinstance(habits, Convention) and habits.ranks != NONE:
        own = habits.model_copy(update={"gamble": 1, "terse": False, "plenty": 6 if habits.ranks in COMMON else 4})
        return str(Thinker(view, own).move())
    signals = _OF_PEOPLE if isinstance(habits, Person) else _OF_LITERAL
    own = Convention(plenty=4, discards=getattr(habits, "discards", OLDEST))
    return str(Thinker(view, own, Belief(signals, signals, TRUST, RISK)).move())


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)
