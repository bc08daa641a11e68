"""The drawn partners, and the bots that a user can name. They differ most in what they take a hint to mean."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from coopbench import Bot, Habits, Population

from .conventions import COMMON, NEWEST, NONE, OLDEST, PAIRS, Belief, Chances, Convention, signals_of_partner
from .prompts import SeatView
from .strategy import Thinker
from .table import Turn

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

ANCHORS = {
    "anchor-a": Convention(plenty=2),
    "anchor-b": Convention(ranks="newest", colours="newest", warns=True),
    "anchor-c": Convention(ranks="numbered", colours="oldest", discards=NEWEST, gamble=0.5),
    "anchor-d": Convention(ranks="next", colours="next"),
}
SILENT = Convention(gamble=0.6, hints=False)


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
    if kind == "person":
        from .people import people  # numpy would slow the start of every command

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
    if isinstance(habits, Convention):
        return str(Thinker(view, habits).move())
    from .people import fitted, likeliest_move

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


class Stakes(NamedTuple):
    """How a bot plays with a partner whose signals it is not sure of. `scripts/find_routines.py` searched for these."""

    convention: Convention
    kinds: Chances
    """How common it takes each kind of partner to be."""
    trust: tuple[float, float, float]
    risk: tuple[float, float, float]


ROUTINE = Stakes(
    Convention(plenty=4),
    {"literal": 3, "common": 3, "odd-ranks": 0.6, "odd-colours": 0.6, "odd": 0.8},
    trust=(1, 0.85, 0.75),
    risk=(0, 0.2, 0.3),
)
ADAPTIVE = Stakes(
    Convention(plenty=4),
    {"literal": 3, "common": 3, "odd-ranks": 2.5, "odd-colours": 2.5, "odd": 2},
    trust=(0.95, 0.75, 0.7),
    risk=(0.1, 0.25, 0.45),
)


def random(view: SeatView, rng: Random) -> str:
    return rng.choice(view.moves)


def routine(stakes: Stakes, view: SeatView, rng: Random) -> str:
    """Weigh every signal by how common it is, and learn nothing from the partner's moves."""
    return _staking(stakes, (), view)


def adaptive(stakes: Stakes, view: SeatView, rng: Random) -> str:
    """The same, but weigh every signal by how well it explains the moves in the prompt."""
    briefing = view.briefing
    if briefing and briefing.habits:
        return informed(briefing.habits, view, rng)
    return _staking(stakes, view.turns, view)


def _staking(stakes: Stakes, evidence: Sequence[Turn], view: SeatView) -> str:
    signals = signals_of_partner(stakes.kinds, evidence, view.seat, len(view.told[view.seat]))
    return str(Thinker(view, stakes.convention, Belief(*signals, stakes.trust, stakes.risk)).move())


def person(view: SeatView, rng: Random) -> str:
    """The move that a recorded person would most likely make."""
    from .people import fitted, likeliest_move  # numpy would slow the start of every command

    return str(likeliest_move(view, fitted()))


BOTS: dict[str, Bot] = {
    "random": random,
    **{name: partial(partner, convention) for name, convention in ANCHORS.items()},
    "silent": partial(partner, SILENT),
    "routine": partial(routine, ROUTINE),
    "adaptive": partial(adaptive, ADAPTIVE),
    "person": person,
}
REFERENCES = {
    "routine": "allows for every signal that a partner might use, but never works out which",
    "adaptive": "works out its partner's signals from the moves in its prompt",
}
