"""Working out a partner's signals from the moves in a prompt, by Bayes' rule."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from .cards import RANKS, Turn
from .conventions import COMMON, NONE, PAIRS, SIGNALS, Hinted

Chances = Mapping[str, float]
IGNORED, UNASKED, UNASKED_TOUCHED, LUCK, PASSED_OVER = 0.7, 0.04, 0.2, 0.35, 0.25
"""Rough chances: that a partner with a signal plays nothing after a hint; that it plays a card which was not asked
for, or one that was touched; that such a card fits; and that a common signal passes over a card that cannot fit."""


def signals_of_partner(kinds: Chances, turns: Sequence[Turn], seat: int, size: int) -> tuple[Chances, Chances]:
    """The chance of each signal for ranks, and for colours, from that of each kind before anything is seen."""
    rank_fits, colour_fits = dict.fromkeys(SIGNALS, 1.0), dict.fromkeys(SIGNALS, 1.0)
    for hint, reply in _answered(turns):
        fits = rank_fits if hint.move.trait in RANKS else colour_fits
        for signal, likelihood in _likelihoods(hint, reply, reply.seat == seat, size).items():
            fits[signal] *= likelihood
    joint = {
        (for_ranks, for_colours): chance / len(PAIRS[kind]) * rank_fits[for_ranks] * colour_fits[for_colours]
        for kind, chance in kinds.items()
        for for_ranks, for_colours in PAIRS[kind]
    }
    total = math.fsum(joint.values())
    ranks, colours = dict.fromkeys(SIGNALS, 0.0), dict.fromkeys(SIGNALS, 0.0)
    for (for_ranks, for_colours), chance in joint.items():
        ranks[for_ranks] += chance / total
        colours[for_colours] += chance / total
    return ranks, colours


def _answered(turns: Sequence[Turn]) -> Iterator[tuple[Turn, Turn]]:
    for hint, reply in pairwise(turns):
        if hint.move.kind == "hint" and reply.seat == hint.move.to and reply.number == hint.number + 1:
            yield hint, reply


@lru_cache(maxsize=256)  # a turn stays in the prompts for many moves
def _likelihoods(hint: Turn, reply: Turn, is_own: bool, size: int) -> Chances:
    return {signal: _likelihood(signal, hint, reply, is_own, size) for signal in SIGNALS}


def _likelihood(signal: str, hint: Turn, reply: Turn, is_own: bool, size: int) -> float:
    """How well a signal explains what followed a hint, from 0 to 1."""
    if not reply.unproved:
        was_ignored = not is_own and reply.move.kind != "play"
        return IGNORED if was_ignored and signal != NONE else 1
    meant = _meant(signal, hint, reply.move.slot, size)
    if not is_own:
        # People play a card that a hint has touched, with no rule for which.
        unasked = UNASKED_TOUCHED if signal == NONE and reply.move.slot in hint.touched else UNASKED
        return max(meant, unasked)
    return max(1 - meant, UNASKED) if reply.failed else max(meant, LUCK)


def _meant(signal: str, hint: Turn, slot: int, size: int) -> float:
    """What was known of each card back then is lost, so a common signal may have meant any card that it touched."""
    if SIGNALS[signal](Hinted(hint.move.trait, hint.touched, hint.touched, size)) == slot:
        return 1
    return PASSED_OVER if signal in COMMON and slot in hint.touched else 0
