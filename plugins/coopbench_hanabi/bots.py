"""The bots. They share their rules of thumb, and differ in what they take a hint to mean."""

from functools import partial
from random import Random

from coopbench import Bot

from .conventions import NEWEST, Convention, likeliest, newest_touched, next_to_touched, numbered_slot
from .prompts import SeatView
from .strategy import Thinker

ANCHORS = {
    "anchor-a": Convention(plenty=2),
    "anchor-b": Convention(newest_touched, warns=True),
    "anchor-c": Convention(numbered_slot, discards=NEWEST, gamble=0.5),
    "anchor-d": Convention(next_to_touched),
}
SILENT = Convention(gamble=0.6, hints=False)


def random(view: SeatView, rng: Random) -> str:
    """Any legal move."""
    return rng.choice(view.moves)


def following(convention: Convention, view: SeatView, rng: Random) -> str:
    """The move that a convention gives."""
    return str(Thinker(view, convention).move())


def adaptive(view: SeatView, rng: Random) -> str:
    """Follow the anchor whose convention best explains the moves in the prompt."""
    candidates = [ANCHORS[name] for name in ("anchor-b", "anchor-a", "anchor-c", "anchor-d")]
    return following(likeliest(candidates, view.turns, view.seat, len(view.told[view.seat])), view, rng)


def person(view: SeatView, rng: Random) -> str:
    """The move that a recorded person would most likely make."""
    from .people.model import fitted, likeliest_move  # numpy would slow the start of every command

    return str(likeliest_move(view, fitted()))


BOTS: dict[str, Bot] = {
    "random": random,
    **{name: partial(following, convention) for name, convention in ANCHORS.items()},
    "silent": partial(following, SILENT),
    "adaptive": adaptive,
    "person": person,
}
REFERENCES = {
    "silent": "the best bot known that never gives a hint",
    "adaptive": "the best bot known; it works out which anchor it plays with",
}
