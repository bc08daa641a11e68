"""The bots. They have the minds of Codenames' anchors, and each its own daring."""

from functools import partial
from random import Random

from coopbench import Bot
from coopbench_codenames.bots import ANCHORS, random_clue

from .key import NO_GUESS
from .prompts import SeatView


def random(view: SeatView, rng: Random) -> str:
    """Any legal clue, or one guess at random; none without a clue."""
    if view.begun is None:
        return f"{random_clue(view.hidden, rng)} 1"
    return rng.choice(view.guessable) if view.begun.clue else NO_GUESS


def thinking_as(name: str, view: SeatView, rng: Random) -> str:
    """Play in one of the styles of `strategy.py`, or at random where it has no idea."""
    from . import strategy  # it needs numpy, which listing the games should not load

    style = strategy.STYLES[name]
    return (strategy.guesses(style, view) if view.begun else strategy.clue(style, view)) or random(view, rng)


def blind(view: SeatView, rng: Random) -> str:
    """The expert's clues, and guesses that ignore the partner's."""
    return random(view, rng) if view.begun else thinking_as("expert", view, rng)


BOTS: dict[str, Bot] = {
    "random": random,
    **{name: partial(thinking_as, name) for name in ANCHORS},
    "blind": blind,
    "expert": partial(thinking_as, "expert"),
}
REFERENCES = {
    "blind": "gives the expert's clues, but ignores its partner's",
    "expert": "the best bot known; it knows how each anchor thinks",
}
