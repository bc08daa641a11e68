"""The bots. They share their rules of thumb, and differ in what they take a hint to mean."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from coopbench import Bot

from .cards import Turn
from .conventions import NEWEST, Belief, Convention
from .inference import Chances, signals_of_partner
from .population import informed
from .prompts import SeatView
from .strategy import Thinker

ANCHORS = {
    "anchor-a": Convention(plenty=2),
    "anchor-b": Convention(ranks="newest", colours="newest", warns=True),
    "anchor-c": Convention(ranks="numbered", colours="oldest", discards=NEWEST, gamble=0.5),
    "anchor-d": Convention(ranks="next", colours="next"),
}
SILENT = Convention(gamble=0.6, hints=False)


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
    """Any legal move."""
    return rng.choice(view.moves)


def following(convention: Convention, view: SeatView, rng: Random) -> str:
    """The move that a convention gives."""
    return str(Thinker(view, convention).move())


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
    from .people.model import fitted, likeliest_move  # numpy would slow the start of every command

    return str(likeliest_move(view, fitted()))


BOTS: dict[str, Bot] = {
    "random": random,
    **{name: partial(following, convention) for name, convention in ANCHORS.items()},
    "silent": partial(following, SILENT),
    "routine": partial(routine, ROUTINE),
    "adaptive": partial(adaptive, ADAPTIVE),
    "person": person,
}
REFERENCES = {
    "routine": "allows for every signal that a partner might use, but never works out which",
    "adaptive": "works out its partner's signals from the moves in its prompt",
}
