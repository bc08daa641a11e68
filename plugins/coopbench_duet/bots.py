"""The bots that a user can name. The panel's partners are in `population.py`."""

from functools import partial
from random import Random

from coopbench import Bot

from .habits import Style
from .population import partner, random
from .prompts import SeatView

EXPERT = Style(blend=(1, 1, 1), lead=6, plausible=20)
ROUTINE = Style(blend=(1, 1, 1), words=12_000, lead=2, plausible=14, fear=5)
"""`scripts/find_routines.py` searched for this. Its vocabulary limits only the clues that it gives."""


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
REFERENCES = {"routine": "has every mind that a partner may have, and plays for them all"}
