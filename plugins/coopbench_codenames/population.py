"""The drawn partners. Each thinks with its own blend of the anchors' minds. Duet's are drawn in the same way."""

from random import Random
from typing import Any

from coopbench import Population

from .habits import ANCHORS, Mind
from .prompts import GuesserView, SpymasterView

KINDS = {
    "minilm": "relates words mostly as all-MiniLM-L6-v2 does",
    "mpnet": "relates words mostly as all-mpnet-base-v2 does",
    "associative": "goes mostly by lists of each card's associations",
    "few-words": "has any blend of those minds, and knows only the commoner words",
}
_STRONGEST = dict(zip(KINDS, range(len(ANCHORS)), strict=False))


def draw_mind(kind: str, rng: Random) -> dict[str, Any]:
    """The blend and the vocabulary of one partner of a kind. Every blend adds up to 100."""
    blend = [max(0, rng.randint(-25, 25)) for _ in range(len(ANCHORS) - 1)]
    blend.insert(_STRONGEST.get(kind, rng.randrange(len(ANCHORS))), 100 - sum(blend))
    return {"blend": blend, "words": 1000 * rng.randint(8, 15) if kind == "few-words" else None}


def draw(kind: str, settings: object, rng: Random) -> Mind:
    """One partner of a kind."""
    return Mind(**draw_mind(kind, rng), wary=rng.randint(2, 6))


def partner(mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Its clue or its guesses. The number is always the highest, since a miss costs nothing."""
    from . import anchors  # it needs numpy, which listing the games should not load

    if isinstance(view, GuesserView):
        shuffled = rng.sample(view.board, len(view.board))  # so that an unknown clue gets a random guess
        return ", ".join(anchors.best_guesses(mind, view.clue, shuffled)[: view.number])
    return f"{anchors.own_clue(mind, view)} {view.max_clue}"


def for_listeners(listeners: tuple[Mind, ...], mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Give the clue that some minds would follow best, and guess with one."""
    from . import anchors

    if isinstance(view, GuesserView):
        return partner(mind, view, rng)
    return f"{anchors.clue_for(listeners, view)} {view.max_clue}"


def informed(mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Think with the partner's own mind."""
    return for_listeners((mind,), mind, view, rng)


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)
