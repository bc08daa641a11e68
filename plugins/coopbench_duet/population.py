"""The drawn partners. They have the minds of Codenames' partners, and each its own daring."""

from random import Random

from coopbench import Population
from coopbench_codenames.bots import random_clue
from coopbench_codenames.population import KINDS, draw_mind

from .habits import Style
from .key import NO_GUESS
from .prompts import SeatView


def draw(kind: str, settings: object, rng: Random) -> Style:
    """One partner of a kind."""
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
