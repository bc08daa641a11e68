"""The bots that a user can name. The panel's partners are in `population.py`."""

from collections.abc import Sequence
from functools import partial
from random import Random

from coopbench import Bot
from coopbench_vectors import listed, spoken

from .clues import objection
from .habits import PURE, Mind
from .population import for_listeners, partner
from .prompts import GuesserView, SpymasterView
from .spelling import plain

EVEN = Mind(blend=(1, 1, 1))
ROUTINE = (*PURE.values(), Mind(blend=(1, 1, 1), words=10_000)), Mind(blend=(1, 1, 1))
"""The minds for which it gives clues, and its own for guessing. `scripts/find_routines.py` searched for these."""


def random(view: SpymasterView | GuesserView, rng: Random) -> str:
    """Any legal clue, or any guesses."""
    if isinstance(view, GuesserView):
        return ", ".join(rng.sample(view.board, view.number))
    return f"{random_clue(view.board, rng)} {view.max_clue}"


def random_clue(board: Sequence[str], rng: Random) -> str:
    """Any common word that is a legal clue."""
    clue = rng.choice(spoken())
    while objection(clue, board):
        clue = rng.choice(spoken())
    return clue


def by_vectors(anchor: str, view: SpymasterView | GuesserView, rng: Random) -> str:
    """An anchor that has no associations, and looks for its clue among all the common words."""
    from . import anchors  # it needs numpy, which listing the games should not load

    if isinstance(view, GuesserView):
        return partner(PURE[anchor], view, rng)
    return f"{anchors.nearest_clue(anchor, view)} {view.max_clue}"


def panel_problem(words: Sequence[str]) -> str | None:
    """Why the bots cannot play with these cards, if they cannot. They guess at random among unknown words."""
    unknown = [card for card in words if not all(listed(word, "minilm") for word in plain(card).split())]
    if len(unknown) > len(words) / 2:
        return f"its bots know only English, and not {len(unknown)} of these {len(words)} words"
    return None


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(by_vectors, "anchor-a"),
    "anchor-b": partial(by_vectors, "anchor-b"),
    "anchor-c": partial(partner, PURE["anchor-c"]),
    "blind": random,
    "expert": partial(for_listeners, tuple(PURE.values()), EVEN),
    "routine": partial(for_listeners, *ROUTINE),
}
REFERENCES = {"routine": "has every mind that a partner may have, and plays for them all"}
