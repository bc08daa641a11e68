"""The bots that a user can name. The panel's partners are in `population.py`."""

from collections import Counter
from functools import cache, lru_cache, partial
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from coopbench import Bot
from coopbench_vectors import spoken

from .population import BALANCE, FOLLOW, MINDS, STAY, Habits, informed, partner
from .prompts import PlayerView
from .rules import Settings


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
    """Any unused word."""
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
    "adaptive": "works out its partner's lean and mind from its words",
}
