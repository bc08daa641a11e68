"""The bots. The anchors think in different ways, which is enough for them to misunderstand each other."""

from functools import partial
from random import Random

from coopbench import Bot
from coopbench_vectors import listed, spoken

from .clues import objection
from .prompts import GuesserView, SpymasterView
from .rules import Settings
from .spelling import plain

ANCHORS = ("anchor-a", "anchor-b", "anchor-c")


def random(view: SpymasterView | GuesserView, rng: Random) -> str:
    """Any legal clue, or any guesses."""
    if isinstance(view, GuesserView):
        return ", ".join(rng.sample(view.board, view.number))
    clue = rng.choice(spoken())
    while objection(clue, view.board):
        clue = rng.choice(spoken())
    return f"{clue} {view.max_clue}"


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


def panel_problem(settings: Settings) -> str | None:
    """The anchors guess at random among words that they do not know."""
    unknown = [card for card in settings.words if not all(listed(word, "minilm") for word in plain(card).split())]
    if len(unknown) > len(settings.words) / 2:
        return f"its anchors know only English, and not {len(unknown)} of these {len(settings.words)} words"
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
