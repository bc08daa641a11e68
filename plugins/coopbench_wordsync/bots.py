"""The bots. The anchors move in different ways, so no one way of playing suits them all."""

from collections.abc import Callable
from functools import partial
from itertools import islice, pairwise
from random import Random
from typing import TYPE_CHECKING

from coopbench import Bot
from coopbench_vectors import space, spoken

from .prompts import PlayerView
from .rules import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

UNSURE_AMONG = 6
LEAN = 1.5
"""A partner leans to one side if its words are this many times as near to that side."""
Style = Callable[["NDArray[np.float32]"], "NDArray[np.float32]"]
"""Rates each spoken word, from its similarity to one's own last word (row 0) and to the partner's (row 1)."""


def stay(similarities: "NDArray[np.float32]") -> "NDArray[np.float32]":
    """Near one's own last word."""
    return similarities[0, :]


def follow(similarities: "NDArray[np.float32]") -> "NDArray[np.float32]":
    """Near the partner's last word."""
    return similarities[1, :]


def balance(similarities: "NDArray[np.float32]") -> "NDArray[np.float32]":
    """Near both. A word must be near the farther of the two as well, or it is only a synonym of the nearer."""
    merits: NDArray[np.float32] = similarities.sum(axis=0) + 2 * similarities.min(axis=0)
    return merits


def random(view: PlayerView, rng: Random) -> str:
    """Any unused word."""
    word = rng.choice(spoken())
    while word in view.used:
        word = rng.choice(spoken())
    return word


def seek(table: str, style: Style, view: PlayerView, rng: Random, passed_over: int = 0) -> str:
    """The unused word that the style rates highest, after `passed_over` better ones; at first, a random one."""
    if not view.history:
        return random(view, rng)
    used = set(view.used)
    ranked = space(table).best_first(style(space(table).to_spoken(view.history[-1])))
    return next(islice((word for word, _ in ranked if word not in used), passed_over, None))


def adaptive(view: PlayerView, rng: Random, passed_over: int = 0) -> str:
    """Say the word that the partner's style would give. So it goes to one who stays, and waits for one who follows."""
    vectors = space("joined")
    stays = follows = 0.0
    for (my_last, their_last), (_, their_next) in pairwise(view.history):
        to_theirs, to_mine = vectors.similarities(their_next, [their_last, my_last])
        stays += to_theirs
        follows += to_mine
    if len(view.history) < 2 or stays > LEAN * follows:
        return seek("joined", follow, view, rng, passed_over)
    return seek("joined", stay if follows > LEAN * stays else balance, view, rng, passed_over)


def unsure(view: PlayerView, rng: Random) -> str:
    """`adaptive`, but like a model it knows only roughly which word is nearest. Its games are as long as a model's."""
    return adaptive(view, rng, rng.randrange(UNSURE_AMONG))


def panel_problem(settings: Settings) -> str | None:
    """An anchor would lose in its first round, with a word that does not exist in the language."""
    return None if settings.language == "en" else "its anchors speak only English"


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(seek, "minilm", stay),
    "anchor-b": partial(seek, "mpnet", follow),
    "anchor-c": partial(seek, "joined", balance),
    "anchor-d": partial(seek, "mpnet", stay),
    "mirror": partial(seek, "minilm", follow),
    "blind": partial(seek, "mpnet", stay),
    "adaptive": adaptive,
}
REFERENCES = {
    "blind": "the best bot known that ignores its partner's words",
    "adaptive": "the best bot known that does not copy the anchors",
}
