"""The drawn partners, and the bots that a user can name.

Each partner says the nearest unused word that it has, to a point between the two last words.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import islice, pairwise, product
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import coopbench
from coopbench import Bot, Population
from coopbench_vectors import space, spoken

from .prompts import PlayerView
from .rules import Settings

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


class Routine(NamedTuple):
    """A lean for each round in turn. Every mind with that lean, and with each vocabulary, votes for a word."""

    leans: tuple[int, ...]
    vocabularies: tuple[int, ...]
    votes: tuple[int, ...]
    """For a voter's first thought, its second, and so on."""


ROUTINE = Routine(leans=(FOLLOW, STAY, BALANCE, FOLLOW, STAY), vocabularies=(800, 3200, 4800), votes=(6, 2, 1))
"""`scripts/find_routines.py` searched for these."""
GUESSES = [Habits(mind=mind, lean=lean) for mind in reversed(MINDS) for lean in (BALANCE, 5, 95, 30, 70)]
"""What `adaptive` thinks that a partner may be."""
VOCABULARIES = (800, 1200, 4000)
"""It takes a partner to have the smallest of these that holds all its words so far."""
UNSURE = 70


def random(view: PlayerView, rng: Random) -> str:
    word = rng.choice(spoken())
    while word in view.used:
        word = rng.choice(spoken())
    return word


def routine(own: Routine, view: PlayerView, rng: Random) -> str:
    """The word that most partners would say, were they of the sort that this round is meant for."""
    if not view.history:
        return random(view, rng)
    lean, votes = own.leans[(view.round - 1) % len(own.leans)], Counter[str]()
    for mind, words in product(MINDS, own.vocabularies):
        for count, word in zip(own.votes, Habits(mind=mind, lean=lean, words=words).thoughts(view), strict=False):
            votes[word] += count
    return max(votes, key=votes.__getitem__)


def adaptive(view: PlayerView, rng: Random) -> str:
    """Say the word of the partner that best explains its words so far. Until there is one, follow the routine."""
    if view.briefing and view.briefing.habits:
        return informed(view.briefing.habits, view, rng)
    likeliest = _likeliest(view)
    if likeliest is None:
        return routine(ROUTINE, view, rng)
    rarest = max(_places().get(theirs, 0) for _, theirs in view.history[1:])
    words = next((size for size in VOCABULARIES if size > rarest), None)
    return informed(likeliest.model_copy(update={"words": words}), view, rng)


def unsure(view: PlayerView, rng: Random) -> str:
    """`adaptive`, but like a model it knows only roughly which word is nearest. Its games are as long as a model's."""
    lean = FOLLOW - (_likeliest(view) or GUESSES[0]).lean
    return partner(Habits(mind="joined", lean=lean, wander=UNSURE), view, rng)


def _likeliest(view: PlayerView) -> Habits | None:
    moves = [(before, after[1]) for before, after in pairwise(view.history) if after[1] in _places()]
    return min(GUESSES, key=lambda habits: sum(_surprise(habits, *move) for move in moves)) if moves else None


@lru_cache(maxsize=10_000)
def _surprise(habits: Habits, last: tuple[str, str], word: str) -> int:
    """In bits, from how many words a partner with these habits would have put before the one that it said."""
    merits = habits.merits(last[1], last[0])
    return int((merits >= merits[_places()[word]]).sum() ** 2).bit_length()


@cache
def _places() -> dict[str, int]:
    return {word: place for place, word in enumerate(spoken())}


def panel_problem(settings: Settings) -> str | None:
    """A bot would lose in its first round, with a word that does not exist in the language."""
    return None if settings.language == "en" else "its bots speak only English"


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(partner, Habits(mind="minilm", lean=STAY)),
    "anchor-b": partial(partner, Habits(mind="mpnet", lean=FOLLOW)),
    "anchor-c": partial(partner, Habits(mind="joined", lean=BALANCE)),
    "anchor-d": partial(partner, Habits(mind="mpnet", lean=STAY)),
    "mirror": partial(partner, Habits(mind="minilm", lean=FOLLOW)),
    "blind": partial(partner, Habits(mind="mpnet", lean=STAY)),
    "routine": partial(routine, ROUTINE),
    "adaptive": adaptive,
}
REFERENCES = {
    "routine": "follows, stays and balances in a fixed order, whatever its partner does",
    "adaptive": "works out how its partner chooses words, from those that it has said",
}
