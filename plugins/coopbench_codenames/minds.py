"""How each anchor rates a clue for a card. All arithmetic is in integers, so every machine agrees."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from coopbench_vectors import listed, space, spoken

from .spelling import plain

Merits = NDArray[np.int64]
"""A row for each card and a column for each clue, in units of similarity."""
Vectors = NDArray[np.float32]

TABLES = {"anchor-a": "minilm", "anchor-b": "mpnet", "anchor-c": "joined"}
FADING = 200
"""The association in place N counts for (FADING - N) / FADING."""
NEAREST = 4
STAND_INS = 60
"""A card without associations gets this many of the nearest common words as clues to choose from."""


def merits(anchor: str, cards: Sequence[str], clues: Sequence[str]) -> Merits:
    """How well each clue fits each card. A clue that the anchor does not know fits none."""
    table = TABLES[anchor]
    said = np.array([_clue_vector(clue, table) for clue in clues])
    direct = (_card_vectors(tuple(cards), table) @ said.T).astype(np.int64)
    if anchor == "anchor-c":
        rows, faded = _board_associations(tuple(cards))
        if rows:
            direct[rows] = _with_associations(faded, said, direct[rows])
    return direct


def is_associated(anchor: str, clue: str, card: str) -> bool:
    """Whether the anchor has this very clue among the card's associations."""
    return anchor == "anchor-c" and plain(clue) in _associations().get(plain(card), ())


def understood_as(anchor: str, clue: str) -> str | None:
    """The word that an anchor takes a clue for, if any. anchor-c, like a person, sees through one slip of the pen."""
    word = listed(plain(clue), TABLES[anchor])
    if word or anchor != "anchor-c":
        return word
    return next((word for word in spoken() if OSA.distance(word, plain(clue), score_cutoff=1) == 1), None)


@lru_cache(maxsize=10_000)
def clues_for(anchor: str, card: str) -> Sequence[str]:
    """The words that an anchor thinks of for a card."""
    if anchor == "anchor-c" and plain(card) in _associations():
        return _associations()[plain(card)]
    vectors = space(TABLES[anchor])
    nearest = vectors.best_first(vectors.to_spoken([plain(card)], broad=anchor != "anchor-c")[0])
    return [next(nearest)[0] for _ in range(STAND_INS)]


@lru_cache(maxsize=64)  # a board is looked at again for each clue
def _card_vectors(cards: tuple[str, ...], table: str) -> Vectors:
    return np.array([_card_vector(card, table) for card in cards])


@lru_cache(maxsize=10_000)
def _card_vector(card: str, table: str) -> Vectors:
    return space(table).vector(plain(card))


@lru_cache(maxsize=50_000)
def _clue_vector(clue: str, table: str) -> Vectors:
    # Never the mean of an unknown word's parts, or gluing a synonym of each target together would win every board.
    return space(table).vector(listed(plain(clue), table) or "")


@lru_cache(maxsize=64)
def _board_associations(cards: tuple[str, ...]) -> tuple[list[int], list[Vectors]]:
    """The rows of the cards that have any, and theirs."""
    rows = [row for row, card in enumerate(cards) if plain(card) in _associations()]
    return rows, [_faded_associations(plain(cards[row])) for row in rows]


def _with_associations(faded: Sequence[Vectors], said: Vectors, direct: Merits) -> Merits:
    """The mean of three similarities: to the card, to its nearest association, and to its nearest four."""
    nearest = np.array([np.sort(said @ each)[:, -NEAREST:] for each in faded], np.int64)
    total: Merits = NEAREST * (FADING * direct + nearest[:, :, -1]) + nearest.sum(axis=2)
    return total // (3 * NEAREST * FADING)


@cache
def _faded_associations(card: str) -> Vectors:
    """A column for each. `FADING` times a similarity is still below 2**24, which float32 holds exactly."""
    vectors = np.array([_clue_vector(word, "joined") for word in _associations()[card]])
    return np.ascontiguousarray(vectors.T * (FADING - np.arange(len(vectors), dtype=np.float32)))


@cache
def _associations() -> dict[str, list[str]]:
    lines = (Path(__file__).parent / "associations.txt").read_text().splitlines()
    entries = (line.split(": ") for line in lines if not line.startswith("#"))
    return {card: words.split() for card, words in entries}
