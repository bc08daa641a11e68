"""How the bots rate a clue for a card, and choose clues and guesses. Duet's bots think with this too.

All arithmetic is in integers, so every machine agrees.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from coopbench_vectors import ONE, commonness, listed, space, spoken

from .clues import look_alike, objection, plain
from .habits import Mind
from .prompts import SpymasterView

Merits = NDArray[np.int64]
"""A row for each card and a column for each clue, in units of similarity."""
Vectors = NDArray[np.float32]

TABLES = {"anchor-a": "minilm", "anchor-b": "mpnet", "anchor-c": "joined"}
FADING = 200
"""The association in place N counts for (FADING - N) / FADING."""
NEAREST = 4
STAND_INS = 60
"""A card without associations gets this many of the nearest common words as clues to choose from."""

ASSOCIATIVE = "anchor-c"
ONLY_SPELT_ALIKE = 4 * ONE
"""More than any two merits differ by."""
A_TARGET = 2**32
"""More than any margin, so that one more target found always wins."""


def merits(anchor: str, cards: Sequence[str], clues: Sequence[str]) -> Merits:
    """How well each clue fits each card. A clue that the anchor does not know fits none."""
    table = TABLES[anchor]
    said = np.array([_clue_vector(clue, table) for clue in clues])
    direct = (_card_vectors(tuple(cards), table) @ said.T).astype(np.int64)
    if anchor == ASSOCIATIVE:
        rows, faded = _board_associations(tuple(cards))
        if rows:
            direct[rows] = _with_associations(faded, said, direct[rows])
    return direct


def understood_as(anchor: str, clue: str) -> str | None:
    """The word that an anchor takes a clue for, if any. anchor-c, like a person, sees through one slip of the pen."""
    word = listed(plain(clue), TABLES[anchor])
    if word or anchor != ASSOCIATIVE:
        return word
    return next((word for word in spoken() if OSA.distance(word, plain(clue), score_cutoff=1) == 1), None)


@lru_cache(maxsize=10_000)
def clues_for(anchor: str, card: str) -> Sequence[str]:
    """The words that an anchor thinks of for a card."""
    if anchor == ASSOCIATIVE and plain(card) in _associations():
        return _associations()[plain(card)]
    vectors = space(TABLES[anchor])
    nearest = vectors.best_first(vectors.to_spoken([plain(card)], broad=anchor != ASSOCIATIVE)[0])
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


def readings(mind: Mind, clue: str) -> dict[str, str]:
    """The word that each part of a mind takes a clue for, if it knows one."""
    understood = {anchor: understood_as(anchor, clue) for anchor in mind.weights}
    return {anchor: word for anchor, word in understood.items() if word and is_known(mind, word)}


def is_known(mind: Mind, word: str) -> bool:
    return mind.words is None or commonness(word) < mind.words


def card_merits(mind: Mind, clue: str, board: Sequence[str]) -> dict[str, float] | None:
    """How well a clue fits each card, to a mind; None if it does not know the clue.

    Word vectors find words alike that are only spelt alike. So such cards fit worst, which leaves a spymaster
    nothing to gain from a target's letters, even by a legal clue.
    """
    known = readings(mind, clue)
    if not known:
        return None
    each = [merits(anchor, board, [word])[:, 0] for anchor, word in known.items()]
    fits = np.average(each, axis=0, weights=[mind.weights[anchor] for anchor in known])
    fit = dict(zip(board, fits.tolist(), strict=True))
    for card in board:
        is_alike = any(look_alike(word, card) for word in known.values())
        is_associated = ASSOCIATIVE in known and plain(known[ASSOCIATIVE]) in _associations().get(plain(card), ())
        if is_alike and not is_associated:
            fit[card] -= ONLY_SPELT_ALIKE
    return fit


def best_guesses(mind: Mind, clue: str, board: Sequence[str]) -> list[str]:
    """The cards, the likeliest first. Equal ones keep their order, as all do for an unknown clue."""
    fit = card_merits(mind, clue, board)
    return sorted(board, key=lambda card: -fit[card]) if fit else list(board)


def clue_ideas(anchor: str, targets: Sequence[str], each: int | None = None) -> list[str]:
    """The words that an anchor thinks of for any of these cards, up to `each` a card. Some may be illegal."""
    return list(dict.fromkeys(clue for card in targets for clue in clues_for(anchor, card)[:each]))


def first_fair(clues: Iterable[str], targets: Sequence[str], board: Sequence[str]) -> str | None:
    """The first clue that is legal, and that no anchor would take for a play on a target's letters."""
    for clue in clues:
        if not any(look_alike(clue, card) for card in targets) and not objection(clue, board):
            return clue
    return None


@lru_cache(maxsize=4096)
def nearest_clue(anchor: str, view: SpymasterView) -> str:
    """The common word that is nearest to enough targets and farthest from the two nearest other cards."""
    vectors = space(TABLES[anchor])
    nearness, danger = (vectors.to_spoken([plain(card) for card in cards], broad=True) for cards in _sides(view))
    nearness.sort(axis=0)
    danger.sort(axis=0)
    ranked = vectors.best_first(5 * nearness[-view.max_clue] + nearness[-1] - 2 * danger[-2:].sum(axis=0))
    return _first_fair((word for word, _ in ranked), view)


@lru_cache(maxsize=4096)
def own_clue(mind: Mind, view: SpymasterView) -> str:
    """Of a mind's ideas for the targets, the one that best fits enough of them, and least fits any other card."""
    clues = clue_ideas(mind.strongest, view.targets)
    nearness, danger = _fits(mind, mind.strongest, view)
    ranked = best_first(clues, 6 * nearness[-view.max_clue] + nearness[-1] - mind.wary * danger)
    return _first_fair((clue for clue in ranked if is_known(mind, clue)), view)


@lru_cache(maxsize=4096)
def clue_for(listeners: tuple[Mind, ...], view: SpymasterView) -> str:
    """The association for which these minds would find the most targets; among those, the one with most to spare."""
    clues = clue_ideas(ASSOCIATIVE, view.targets)
    ratings = np.zeros(len(clues), np.int64)
    for mind in listeners:
        nearness, danger = _fits(mind, ASSOCIATIVE, view)
        rating = A_TARGET * (nearness[-view.max_clue :] > danger).sum(axis=0) + nearness[-view.max_clue] - danger
        ratings += rating * np.array([is_known(mind, clue) for clue in clues])
    return _first_fair(best_first(clues, ratings), view)


def blended(mind: Mind, fits: Callable[[str], Merits]) -> Merits:
    """The mean, by a mind's weights, of what `fits` gives for each anchor."""
    total: Merits = np.sum([weight * fits(anchor).astype(np.int64) for anchor, weight in mind.weights.items()], axis=0)
    return total // sum(mind.blend)


def _sides(view: SpymasterView) -> tuple[Sequence[str], Sequence[str]]:
    return view.targets, [card for card in view.board if card not in view.targets]


def _fits(mind: Mind, source: str, view: SpymasterView) -> tuple[Merits, Merits]:
    """For each of an anchor's ideas, its merits for the targets, in rising order, and its highest for another card."""
    fits, targets = blended(mind, lambda anchor: _merits(anchor, source, view)), len(view.targets)
    return np.sort(fits[:targets], axis=0)[-view.max_clue :], fits[targets:].max(axis=0)


@lru_cache(maxsize=2048)  # every bot meets the same boards. On the usual ones this is about 40 MB
def _merits(anchor: str, source: str, view: SpymasterView) -> Merits:
    targets, others = _sides(view)
    return merits(anchor, [*targets, *others], clue_ideas(source, targets)).astype(np.int32)


def best_first(clues: Sequence[str], ratings: Merits) -> Iterator[str]:
    return (clues[place] for place in np.argsort(-ratings, kind="stable"))


def _first_fair(clues: Iterable[str], view: SpymasterView) -> str:
    return first_fair(clues, view.targets, view.board) or "anything"
