"""The bots. The anchors think in different ways, which is enough for them to misunderstand each other."""

from collections.abc import Sequence
from functools import partial
from random import Random

from coopbench import Bot
from coopbench_vectors import listed, spoken

from .clues import objection
from .prompts import GuesserView, SpymasterView
from .spelling import plain

ANCHORS = ("anchor-a", "anchor-b", "anchor-c")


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


def thinking_as(minds: tuple[str, ...], view: SpymasterView | GuesserView, rng: Random) -> str:
    """Play as one anchor, or with the minds of all. The number is always the highest, since a miss costs nothing."""
    from . import anchors  # it needs numpy, which listing the games should not load

    if isinstance(view, GuesserView):
        shuffled = rng.sample(view.board, len(view.board))  # so that an unknown clue gets a random guess
        return ", ".join(anchors.best_guesses(minds, view.clue, shuffled)[: view.number])
    if len(minds) > 1:
        clue = anchors.clue_for_the_panel(view)
    elif minds == ("anchor-c",):
        clue = anchors.associated_clue(view)
    else:
        clue = anchors.nearest_clue(minds[0], view)
    return f"{clue} {view.max_clue}"


def panel_problem(words: Sequence[str]) -> str | None:
    """Why the anchors cannot play with these cards, if they cannot. They guess at random among unknown words."""
    unknown = [card for card in words if not all(listed(word, "minilm") for word in plain(card).split())]
    if len(unknown) > len(words) / 2:
        return f"its anchors know only English, and not {len(unknown)} of these {len(words)} words"
    return None


BOTS: dict[str, Bot] = {
    "random": random,
    **{name: partial(thinking_as, (name,)) for name in ANCHORS},
    "blind": random,
    "expert": partial(thinking_as, ANCHORS),
}
REFERENCES = {
    "blind": "ignores its partner, and so can only play at random",
    "expert": "the best bot known; it knows how each anchor thinks",
}
