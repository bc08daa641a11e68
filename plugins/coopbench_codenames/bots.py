"""The drawn partners, each with its own blend of the anchors' minds; and the bots that a user can name."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from coopbench import Bot, Population
from coopbench_vectors import listed, spoken

from .clues import objection, plain
from .habits import ANCHORS, PURE, Mind
from .prompts import GuesserView, SpymasterView

KINDS = {
    "minilm": "relates words mostly as all-MiniLM-L6-v2 does",
    "mpnet": "relates words mostly as all-mpnet-base-v2 does",
    "associative": "goes mostly by lists of each card's associations",
    "few-words": "relates words in any blend of those ways, and knows only the commoner words",
}
_STRONGEST = dict(zip(KINDS, range(len(ANCHORS)), strict=False))

EVEN = Mind(blend=(1, 1, 1))
ROUTINE = (*PURE.values(), Mind(blend=(1, 1, 1), words=10_000)), EVEN
"""The minds for which it gives clues, and its own for guessing. `scripts/find_routines.py` searched for these."""


def draw_mind(kind: str, rng: Random) -> dict[str, Any]:
    """The blend and the vocabulary of one partner of a kind. Every blend adds up to 100."""
    blend = [max(0, rng.randint(-25, 25)) for _ in range(len(ANCHORS) - 1)]
    blend.insert(_STRONGEST.get(kind, rng.randrange(len(ANCHORS))), 100 - sum(blend))
    return {"blend": blend, "words": 1000 * rng.randint(8, 15) if kind == "few-words" else None}


def draw(kind: str, settings: object, rng: Random) -> Mind:
    return Mind(**draw_mind(kind, rng), wary=rng.randint(2, 6))


def partner(mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Its clue or its guesses. The number is always the highest, since a miss costs nothing."""
    from . import strategy  # it needs numpy, which listing the games should not load

    if isinstance(view, GuesserView):
        shuffled = rng.sample(view.board, len(view.board))  # so that an unknown clue gets a random guess
        return ", ".join(strategy.best_guesses(mind, view.clue, shuffled)[: view.number])
    return f"{strategy.own_clue(mind, view)} {view.max_clue}"


def for_listeners(listeners: tuple[Mind, ...], mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Give the clue that some minds would follow best, and guess with one."""
    from . import strategy

    if isinstance(view, GuesserView):
        return partner(mind, view, rng)
    return f"{strategy.clue_for(listeners, view)} {view.max_clue}"


def informed(mind: Mind, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Think with the partner's own mind."""
    return for_listeners((mind,), mind, view, rng)


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)


def random(view: SpymasterView | GuesserView, rng: Random) -> str:
    if isinstance(view, GuesserView):
        return ", ".join(rng.sample(view.board, view.number))
    return f"{random_clue(view.board, rng)} {view.max_clue}"


def random_clue(board: Sequence[str], rng: Random) -> str:
    clue = rng.choice(spoken())
    while objection(clue, board):
        clue = rng.choice(spoken())
    return clue


def by_vectors(anchor: str, view: SpymasterView | GuesserView, rng: Random) -> str:
    """An anchor that has no associations, and looks for its clue among all the common words."""
    from . import strategy  # it needs numpy, which listing the games should not load

    if isinstance(view, GuesserView):
        return partner(PURE[anchor], view, rng)
    return f"{strategy.nearest_clue(anchor, view)} {view.max_clue}"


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
REFERENCES = {"routine": "allows for every way in which a partner may relate words"}
