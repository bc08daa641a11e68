"""The drawn partners. Each says the nearest unused word that it has, to a point between the two last words."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

import coopbench
from coopbench import Population
from coopbench_vectors import space, spoken

from .prompts import PlayerView

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

KINDS = {
    "staying": "keeps near its own last word",
    "following": "goes to the player's last word",
    "balancing": "looks for a word between the two",
    "few-words": "stays or follows, and says only the commonest words",
    "wandering": "stays or follows, and mostly passes over its first thought",
}
MINDS = ("minilm", "mpnet", "joined")
STAY, BALANCE, FOLLOW = 0, 50, 100
_LEANS = {"staying": (0, 5), "following": (95, 100), "balancing": (35, 65)}


class Habits(coopbench.Habits):
    """How a bot chooses its word."""

    mind: str
    """Its table of vectors."""
    lean: int
    """From 0, for its own last word, to 100, for its partner's."""
    words: int | None = None
    """It says only so many of the commonest."""
    wander: int = 0
    """The percentage of its thoughts that it passes over."""

    def describe(self) -> str:
        """Its lean, its vocabulary and how far it wanders."""
        aim = "both last words at once"
        if min(self.lean, FOLLOW - self.lean) < 20:
            aim = "its own last word" if self.lean < BALANCE else "your last word"
        return (
            f"It is a program that thinks of the unused words that are closest in meaning to {aim}. It knows only the "
            f"{self.words:,} commonest words. It passes over each thought with a chance of {self.wander}%, and says "
            "the first that it keeps."
        )

    def merits(self, mine: str, theirs: str) -> "NDArray[np.float32]":
        """Of each word that it may say. One between the two must be near the farther, or it is only a synonym."""
        near = _nearness(self.mind, mine, theirs)[:, : self.words]
        between = 2 * min(self.lean, FOLLOW - self.lean)
        merits: NDArray[np.float32] = (FOLLOW - self.lean) * near[0] + self.lean * near[1] + between * near[2]
        return merits

    def thoughts(self, view: PlayerView) -> Iterator[str]:
        """The unused words, the best first."""
        used = set(view.used)
        return (word for word, _ in space(self.mind).best_first(self.merits(*view.history[-1])) if word not in used)


@lru_cache(maxsize=16)  # several bots look at the same two words
def _nearness(mind: str, mine: str, theirs: str) -> "NDArray[np.float32]":
    """A row for each spoken word's similarity to the one word, to the other, and to the farther."""
    import numpy as np

    near = space(mind).to_spoken([mine, theirs])
    return np.vstack([near, np.minimum(*near)])


def draw(kind: str, settings: object, rng: Random) -> Habits:
    """One partner of a kind."""
    return Habits(
        mind=rng.choice(MINDS),
        lean=rng.randint(*_LEANS.get(kind) or rng.choice([(0, 5), (95, 100)])),
        words=100 * (rng.randint(4, 12) if kind == "few-words" else rng.randint(25, 56)),
        wander=rng.randint(70, 88) if kind == "wandering" else rng.randint(0, 50),
    )


def partner(habits: Habits, view: PlayerView, rng: Random) -> str:
    """Its word; with no last words to go by, any."""
    if not view.history:
        return rng.choice(spoken()[: habits.words])
    passed_over = 0
    while rng.randrange(100) < habits.wander:
        passed_over += 1
    return next(islice(habits.thoughts(view), passed_over, None))


def informed(habits: Habits, view: PlayerView, rng: Random) -> str:
    """Say the partner's first thought."""
    return partner(habits.model_copy(update={"lean": FOLLOW - habits.lean, "wander": 0}), view, rng)


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)
