"""What the bots take a hint to mean, and working out a partner's signals from its moves, by Bayes' rule."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from pydantic import JsonValue

from coopbench import Habits

from .table import COLOURS, RANKS, Turn

NEWEST, OLDEST = -1, 0
"""Places in a list of slots."""

Chances = Mapping[str, float]
IGNORED, UNASKED, UNASKED_TOUCHED, LUCK, PASSED_OVER = 0.7, 0.04, 0.2, 0.35, 0.25
"""Rough chances: that a partner with a signal plays nothing after a hint; that it plays a card which was not asked
for, or one that was touched; that such a card fits; and that a common signal passes over a card that cannot fit."""


class Hinted(NamedTuple):
    """A hint, as its receiver has it."""

    trait: str
    touched: Sequence[int]
    hopeful: Sequence[int]
    """Those of the slots touched whose cards might fit."""
    size: int
    """Of the hand."""

    @property
    def number(self) -> int:
        """The place of its rank or colour among the five, from 0."""
        return (RANKS if self.trait in RANKS else COLOURS).index(self.trait)


NONE, COMMON = "none", ("newest", "oldest")
SIGNALS: dict[str, Callable[[Hinted], int | None]] = {
    NONE: lambda hint: None,
    "newest": lambda hint: hint.hopeful[NEWEST] if hint.hopeful else None,
    "oldest": lambda hint: hint.hopeful[OLDEST] if hint.hopeful else None,
    "next": lambda hint: (hint.touched[NEWEST] + 1) % hint.size,
    "previous": lambda hint: (hint.touched[OLDEST] - 1) % hint.size,
    "opposite": lambda hint: hint.size - 1 - hint.touched[OLDEST],
    "numbered": lambda hint: hint.number if hint.number < hint.size else None,
    "backwards": lambda hint: hint.size - 1 - hint.number if hint.number < hint.size else None,
}
"""The slot that a hint asks to be played, unless it proves that a card that it touches fits, or that slot cannot."""
IN_WORDS = {
    "newest": "the newest of the touched cards that might fit",
    "oldest": "the oldest of the touched cards that might fit",
    "next": "the slot after the newest touched card, where slot 1 comes after the last",
    "previous": "the slot before the oldest touched card, where the last slot comes before slot 1",
    "opposite": "the mirror image of the oldest touched card's slot: the last for slot 1, the last but one for slot 2",
    "numbered": "the slot with the hint's own number, whatever it touches",
    "backwards": "the slot with the hint's own number counted from the last slot, whatever it touches",
}
ODD = tuple(name for name in SIGNALS if name not in (NONE, *COMMON))
PAIRS = {
    "literal": [(NONE, NONE)],
    "common": [*product(COMMON, COMMON)],
    "odd-ranks": [*product(ODD, COMMON)],
    "odd-colours": [*product(COMMON, ODD)],
    "odd": [*product(ODD, ODD)],
}
"""For each kind of partner that goes by rules, the signals that it may have for ranks and for colours."""


class Convention(Habits):
    """How a bot plays, and how it takes its partners to play."""

    ranks: str = NONE
    colours: str = NONE
    """The signal that each sort of hint is."""
    warns: bool = False
    """Whether a hint of the rank of the next card to be discarded means "keep it", where it may be a last copy."""
    discards: int = OLDEST
    """Which of the cards without a hint goes first."""
    gamble: float = 1
    """With a life to spare, it plays a card that has at least this chance to fit."""
    plenty: int = 6
    """With this many tokens, it hints only to inform."""
    terse: bool = False
    """Whether, of the hints that get a card played, it gives the one that says least besides, and not most."""
    hints: bool = True

    def describe(self) -> str:
        sentences = ["It plays a card that is proved to fit, and takes a hint for no more than it says."]
        if self.ranks != NONE:
            sentences = [
                "It gives and takes hints as signals, which last one turn.",
                f"A rank hint asks its receiver to play {IN_WORDS[self.ranks]}.",
                f"A colour hint asks for {IN_WORDS[self.colours]}.",
                "A hint is no signal if it proves that a touched card fits, or if the card that it would ask for is "
                "known not to fit. It plays proved cards too.",
            ]
        if self.colours in ("numbered", "backwards"):
            numbers = ", ".join(f"{colour} {number}" for number, colour in enumerate(COLOURS, 1))
            sentences.insert(3, f"The colours' numbers are {numbers}.")
        if self.warns:
            sentences.append("A rank hint on the next card to be discarded means keep it, if it may be a last copy.")
        age = "oldest" if self.discards == OLDEST else "newest"
        sentences.append(f"It discards a card that it knows to be useless, or else its {age} card that has no hint.")
        if self.gamble < 1:
            risk = f"a card that is at least {self.gamble:.0%} likely to fit"
            sentences.append(f"With a life to spare, and no play to hint at, it risks {risk}.")
        return " ".join(sentences)

    def defining(self) -> JsonValue:
        """An odd pair of signals is in one split only. The other signals are too few for that."""
        return [self.ranks, self.colours] if {self.ranks, self.colours} & set(ODD) else super().defining()


class Belief(NamedTuple):
    """The chance of each signal that the partners may use, and what a bot will stake on that."""

    ranks: Mapping[str, float]
    colours: Mapping[str, float]
    trust: tuple[float, float, float] = (1, 1, 1)
    """By the lives left, from 1 to 3: the least chance that a card was asked for, or else fits, to play it."""
    risk: tuple[float, float, float] = (0, 0, 0)
    """The same for the highest chance that a hint which it gives is misread."""


def signals_of_partner(kinds: Chances, turns: Sequence[Turn], seat: int, size: int) -> tuple[Chances, Chances]:
    """The chance of each signal for ranks, and for colours, from that of each kind before anything is seen."""
    rank_fits, colour_fits = dict.fromkeys(SIGNALS, 1.0), dict.fromkeys(SIGNALS, 1.0)
    for hint, reply in pairwise(turns):
        is_answer = hint.move.kind == "hint" and reply.seat == hint.move.to and reply.number == hint.number + 1
        if not is_answer:
            continue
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
