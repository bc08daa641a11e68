"""The bots. Each opens with a random word, and then says the best word that is unused."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import TYPE_CHECKING

from coopbench import Bot
from coopbench_vectors import space, spoken

from .prompts import PlayerView

if TYPE_CHECKING:
    from coopbench_vectors.geometry import Array


def random(view: PlayerView, rng: Random) -> str:
    """Any unused word."""
    while (word := rng.choice(spoken())) in view.used:
        pass
    return word


def seek(table: str, merit: Callable[["Array"], "Array"], view: PlayerView, rng: Random) -> str:
    """`merit` rates each spoken word, from its similarity to one's own last word and to the partner's."""
    if not view.history:
        return random(view, rng)
    used = set(view.used)
    ranked = space(table).best_first(merit(space(table).to_spoken(view.history[-1])))
    return next(word for word, _ in ranked if word not in used)


def _near_both(similarities: "Array") -> "Array":
    """A word must be near the farther of the two as well, or it is only a synonym of the nearer."""
    merits: Array = similarities.sum(axis=0) + 2 * similarities.min(axis=0)
    return merits


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(seek, "minilm", _near_both),
    "anchor-b": partial(seek, "mpnet", _near_both),
    "mirror": partial(seek, "minilm", lambda similarities: similarities[1]),
}
