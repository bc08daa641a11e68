"""How the anchors and the expert choose clues and guesses."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from coopbench_vectors import space

from .clues import objection
from .minds import TABLES, Merits, clues_for, is_associated, merits, understood_as
from .prompts import SpymasterView
from .spelling import look_alike, plain


def best_guesses(anchors: Sequence[str], clue: str, board: Sequence[str]) -> list[str]:
    """The cards, the likeliest first. Equal ones keep their order.

    Word vectors find words alike that are only spelt alike. So such cards come last, which leaves a spymaster
    nothing to gain from a target's letters, even by a legal clue.
    """
    understood = {anchor: understood_as(anchor, clue) for anchor in anchors}
    known = {anchor: word for anchor, word in understood.items() if word}
    if not known:  # or a string of letters from all the other cards would leave only the targets
        return list(board)
    fits = np.sum([merits(anchor, board, [word])[:, 0] for anchor, word in known.items()], axis=0)
    fit = dict(zip(board, fits.tolist(), strict=True))

    def is_only_spelt_alike(card: str) -> bool:
        is_alike = any(look_alike(word, card) for word in known.values())
        return is_alike and not any(is_associated(anchor, word, card) for anchor, word in known.items())

    return sorted(board, key=lambda card: (is_only_spelt_alike(card), -fit[card]))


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
    return _first_fair(_best_first(_candidates(view), (np.sum(found, axis=0) << 32) + np.sum(spare, axis=0)), view)


def _sides(view: SpymasterView) -> tuple[Sequence[str], Sequence[str]]:
    return view.targets, [card for card in view.board if card not in view.targets]


def _candidates(view: SpymasterView) -> list[str]:
    return list(dict.fromkeys(clue for card in view.targets for clue in clues_for(card)))


@lru_cache(maxsize=1024)
def _fits(anchor: str, view: SpymasterView) -> tuple[Merits, Merits]:
    """For each candidate clue, its merits for the targets, in rising order, and its highest for any other card."""
    targets, others = _sides(view)
    fits = merits(anchor, [*targets, *others], _candidates(view))
    return np.sort(fits[: len(targets)], axis=0)[-view.max_clue :], fits[len(targets) :].max(axis=0)


def _best_first(clues: Sequence[str], ratings: Merits) -> list[str]:
    return [clues[place] for place in np.argsort(-ratings, kind="stable")]


def _first_fair(clues: Iterable[str], view: SpymasterView) -> str:
    """The first that is legal, and that no anchor would take for a play on a target's letters."""
    for clue in clues:
        if not any(look_alike(clue, card) for card in view.targets) and not objection(clue, view.board):
            return clue
    return "anything"
