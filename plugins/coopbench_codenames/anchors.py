"""How the anchors and the expert choose clues and guesses. Duet's anchors think with this too."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from coopbench_vectors import ONE, space

from .clues import objection
from .minds import TABLES, Merits, clues_for, is_associated, merits, understood_as
from .prompts import SpymasterView
from .spelling import look_alike, plain

ONLY_SPELT_ALIKE = 4 * ONE
"""More than any two merits differ by."""
A_TARGET = 2**32
"""More than any margin, so that one more target found always wins."""


def card_merits(anchors: Sequence[str], clue: str, board: Sequence[str]) -> dict[str, float] | None:
    """How well a clue fits each card, to the mean of these anchors' minds; None if none of them knows the clue.

    Word vectors find words alike that are only spelt alike. So such cards fit worst, which leaves a spymaster
    nothing to gain from a target's letters, even by a legal clue.
    """
    understood = {anchor: understood_as(anchor, clue) for anchor in anchors}
    known = {anchor: word for anchor, word in understood.items() if word}
    if not known:
        return None
    fits = np.mean([merits(anchor, board, [word])[:, 0] for anchor, word in known.items()], axis=0)
    fit = dict(zip(board, fits.tolist(), strict=True))
    for card in board:
        is_alike = any(look_alike(word, card) for word in known.values())
        if is_alike and not any(is_associated(anchor, word, card) for anchor, word in known.items()):
            fit[card] -= ONLY_SPELT_ALIKE
    return fit


def best_guesses(anchors: Sequence[str], clue: str, board: Sequence[str]) -> list[str]:
    """The cards, the likeliest first. Equal ones keep their order, as all do for an unknown clue."""
    fit = card_merits(anchors, clue, board)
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
def associated_clue(view: SpymasterView) -> str:
    """The association of a target that best fits enough targets, and least fits any other card."""
    clues = _candidates(view)
    nearness, danger = _fits("anchor-c", view)
    return _first_fair(_best_first(clues, 6 * nearness[-view.max_clue] + nearness[-1] - 4 * danger), view)


@lru_cache(maxsize=4096)
def clue_for_the_panel(view: SpymasterView) -> str:
    """The association for which the anchors would find the most targets; among those, the one with most to spare."""
    found, spare = [], []
    for anchor in TABLES:
        nearness, danger = _fits(anchor, view)
        found.append((nearness[-view.max_clue :] > danger).sum(axis=0))
        spare.append(nearness[-view.max_clue] - danger)
    ratings = A_TARGET * np.sum(found, axis=0) + np.sum(spare, axis=0)
    return _first_fair(_best_first(_candidates(view), ratings), view)


def _sides(view: SpymasterView) -> tuple[Sequence[str], Sequence[str]]:
    return view.targets, [card for card in view.board if card not in view.targets]


def _candidates(view: SpymasterView) -> list[str]:
    return clue_ideas("anchor-c", view.targets)


@lru_cache(maxsize=1024)
def _fits(anchor: str, view: SpymasterView) -> tuple[Merits, Merits]:
    """For each candidate clue, its merits for the targets, in rising order, and its highest for any other card."""
    targets, others = _sides(view)
    fits = merits(anchor, [*targets, *others], _candidates(view))
    return np.sort(fits[: len(targets)], axis=0)[-view.max_clue :], fits[len(targets) :].max(axis=0)


def _best_first(clues: Sequence[str], ratings: Merits) -> list[str]:
    return [clues[place] for place in np.argsort(-ratings, kind="stable")]


def _first_fair(clues: Iterable[str], view: SpymasterView) -> str:
    return first_fair(clues, view.targets, view.board) or "anything"
