"""What the bots take a hint to mean, and how one of them works that out from its partner's moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .cards import RANKS, Turn

Signal = Callable[[str, Sequence[int], Sequence[int], int], int | None]
"""The slot to play, given a hint's trait, the slots touched, those of them that might fit, and the hand's size."""
NEWEST, OLDEST = -1, 0
"""Places in a list of slots."""


def no_signal(trait: str, touched: Sequence[int], hopeful: Sequence[int], size: int) -> None:
    """A hint says only what it says."""


def newest_touched(trait: str, touched: Sequence[int], hopeful: Sequence[int], size: int) -> int | None:
    """Play the newest card touched that might fit."""
    return hopeful[NEWEST] if hopeful else None


def numbered_slot(trait: str, touched: Sequence[int], hopeful: Sequence[int], size: int) -> int | None:
    """A rank is the number of the slot to play. For a colour, play the oldest card touched that might fit."""
    if trait in RANKS:
        return int(trait) - 1 if int(trait) <= size else None
    return hopeful[OLDEST] if hopeful else None


def next_to_touched(trait: str, touched: Sequence[int], hopeful: Sequence[int], size: int) -> int:
    """Play the card after the last one touched; after the last slot comes the first."""
    return (touched[NEWEST] + 1) % size


@dataclass(frozen=True)
class Convention:
    """How a bot plays, and how it takes its partners to play."""

    signal: Signal = no_signal
    """It holds unless the hint proves that a card that it touches fits, or the slot is known not to."""
    warns: bool = False
    """Whether a hint of the rank of the next card to be discarded means "keep it", where it may be a last copy."""
    discards: int = OLDEST
    """Which of the cards without a hint goes first."""
    gamble: float = 1
    """With a life to spare, it plays a card that has at least this chance to fit."""
    plenty: int = 6
    """With this many tokens, it hints only to inform."""
    hints: bool = True


def likeliest(conventions: Sequence[Convention], turns: Sequence[Turn], seat: int, size: int) -> Convention:
    """The convention that best explains what followed the hints among these turns; among equals, the first.

    What was known of each card back then is lost, so any card that a hint touched may have been the one meant.
    """

    def support(convention: Convention) -> int:
        total = 0
        for hint, reply in pairwise(turns):
            if hint.move.kind != "hint" or reply.seat != hint.move.to or reply.number != hint.number + 1:
                continue
            if reply.move.kind != "play":
                continue
            meant = {convention.signal(hint.move.trait, hint.touched, [slot], size) for slot in hint.touched}
            is_meant, is_touched = reply.move.slot in meant, reply.move.slot in hint.touched
            if reply.failed and reply.seat == seat:
                total -= 3 if is_meant else 0  # its own misplay shows what the partner did not mean
            elif reply.failed:
                total += 4 if is_meant else -4
            elif is_meant and not is_touched:  # only a convention explains playing a card that no hint touched
                total += 1 if reply.seat == seat else 2
        return total

    return max(conventions, key=support)
