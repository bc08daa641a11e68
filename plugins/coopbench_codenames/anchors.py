"""How the bots choose clues and guesses. Duet's bots think with this too."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from coopbench_vectors import ONE, commonness, space

from .clues import objection
from .habits import Mind
from .minds import TABLES, Merits, clues_for, is_associated, merits, understood_as
from .prompts import SpymasterView
from .spelling import look_alike, plain

ASSOCIATIVE = "anchor-c"
ONLY_SPELT_ALIKE = 4 * ONE
"""More than any two merits differ by."""
A_TARGET = 2**32
"""More than any margin, so that one more target found always wins."""


def readings(mind: Mind, clue: str) -> dict[str, str]:
    """The word that each part of a mind takes a clue for, if it knows one."""
    understood = {anchor: understood_as(anchor, clue) for anchor in mind.weights}
    return {anchor: word for anchor, word in understood.items() if word and is_known(mind, word)}


def is_known(mind: Mind, word: str) -> bool:
    """Whether a word is common enough for a mind."""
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
        if is_alike and not any(is_associated(anchor, word, card) for anchor, word in known.items()):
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
    best_first = _best_first(clues, 6 * nearness[-view.max_clue] + nearness[-1] - mind.wary * danger)
    return _first_fair((clue for clue in best_first if is_known(mind, clue)), view)


@lru_cache(maxsize=4096)
def clue_for(listeners: tuple[Mind, ...], view: SpymasterView) -> str:
    """The association for which these minds would find the most targets; among those, the one with most to spare."""
    clues = clue_ideas(ASSOCIATIVE, view.targets)
    ratings = np.zeros(len(clues), np.int64)
    for mind in listeners:
        nearness, danger = _fits(mind, ASSOCIATIVE, view)
        rating = A_TARGET * (nearness[-view.max_clue :] > danger).sum(axis=0) + nearness[-view.max_clue] - danger
        ratings += rating * np.array([is_known(mind, clue) for clue in clues])
    return _first_fair(_best_first(clues, ratings), view)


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


def _best_first(clues: Sequence[str], ratings: Merits) -> list[str]:
    return [clues[place] for place in np.argsort(-ratings, kind="stable")]


def _first_fair(clues: Iterable[str], view: SpymasterView) -> str:
    return first_fair(clues, view.targets, view.board) or "anything"
