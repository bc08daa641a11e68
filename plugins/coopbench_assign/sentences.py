"""How the bots put a value into words, and how `bot/adaptive` takes it out again."""

import re
from collections.abc import Iterable, Iterator

from coopbench import Talk

from .grid import PAPERS, REVIEWERS, Cell

LEVELS = {"superb": 90, "strong": 75, "good": 60, "middling": 40, "poor": 0}
"""The least value that each word is used for."""
MEANS = {"superb": 94, "strong": 82, "good": 67, "middling": 50, "poor": 20}
WORDS_A_FACT = 5
ALL_TOLD = "That is all."
_FACT = re.compile(rf"({'|'.join(REVIEWERS)}) is ({'|'.join(LEVELS)}) for ({'|'.join(PAPERS)})")


def fact(cell: Cell, value: int) -> str:
    """As in "Alder is strong for Tides."."""
    level = next(word for word, least in LEVELS.items() if max(0, value) >= least)
    return f"{REVIEWERS[cell[0]]} is {level} for {PAPERS[cell[1]]}."


def facts_in(messages: Iterable[Talk]) -> Iterator[tuple[Cell, int]]:
    """Each pair that such sentences name, with the value that its word usually stands for."""
    for talk in messages:
        for reviewer, level, paper in _FACT.findall(talk.text):
            yield (REVIEWERS.index(reviewer), PAPERS.index(paper)), MEANS[level]
