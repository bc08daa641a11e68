"""The drawn partners, which have the minds of Codenames' and each its own daring; and the bots that a user can name."""

from functools import partial
from random import Random

from coopbench import Bot, Population
from coopbench_codenames.bots import KINDS, draw_mind, random_clue

from .habits import Style
from .key import NO_GUESS
from .prompts import SeatView

EXPERT = Style(blend=(1, 1, 1), lead=6, plausible=20)
ROUTINE = Style(blend=(1, 1, 1), words=12_000, lead=2, plausible=14, fear=5)
"""`scripts/find_routines.py` searched for this. Its vocabulary limits only the clues that it gives."""


def draw(kind: str, settings: object, rng: Random) -> Style:
    return Style(
        **draw_mind(kind, rng), lead=rng.randint(3, 10), plausible=rng.randint(16, 26), fear=rng.randint(5, 15)
    )


def random(view: SeatView, rng: Random) -> str:
    """Any legal clue, or one guess at random; none without a clue."""
    if view.begun is None:
        return f"{random_clue(view.hidden, rng)} 1"
    return rng.choice(view.guessable) if view.begun.clue else NO_GUESS


def partner(style: Style, view: SeatView, rng: Random) -> str:
    """Its clue or its guesses, or random ones where it has no idea."""
    from . import strategy  # it needs numpy, which listing the games should not load

    return (strategy.guesses(style, view) if view.begun else strategy.clue(style, view)) or random(view, rng)


def informed(style: Style, view: SeatView, rng: Random) -> str:
    """Think with the partner's own mind. It needs hardly any lead, since the partner will see the cards as it does."""
    return partner(style.model_copy(update={"lead": 1, "fear": 2, "ample": 4}), view, rng)


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)


def routine(style: Style, view: SeatView, rng: Random) -> str:
    """Give clues that every partner knows, and understand any."""
    return partner(style.model_copy(update={"words": None}) if view.begun else style, view, rng)


def blind(view: SeatView, rng: Random) -> str:
    """The expert's clues, and guesses that ignore the partner's."""
    return random(view, rng) if view.begun else partner(EXPERT, view, rng)


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(partner, Style(blend=(1, 0, 0), lead=8, plausible=20)),
    "anchor-b": partial(partner, Style(blend=(0, 1, 0), lead=4, plausible=20)),
    "anchor-c": partial(partner, Style(blend=(0, 0, 1), lead=6, plausible=25)),
    "blind": blind,
    "expert": partial(partner, EXPERT),
    "routine": partial(routine, ROUTINE),
}
REFERENCES = {"routine": "allows for every way in which a partner may relate words"}
