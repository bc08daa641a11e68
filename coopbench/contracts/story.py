"""What came of each move, for replays and marks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..format.record import Mark
from .asking import Step
from .screens import Screen


@dataclass(frozen=True)
class Line:
    """What came of one move. Nobody sees it while the game lasts, so it may tell secrets of the deal."""

    text: str
    """It follows the seat's name, which is P1 for seat 0: "misplayed the red 4"."""
    turn: int
    """From 1 on. A replay shows the moves of one turn together."""
    _: KW_ONLY
    mark: Mark | None = None
    """By a rule, and only where the game can ground it."""
    lost: bool = False
    """Whether this move lost the game. A replay opens there."""
    table: Callable[[], Screen] | None = None
    """Draws the whole table, when a replay is made. By default it shows the seat's own screen."""


Story = Callable[[Any, Sequence[Step], Any], Iterable[Line]]
"""From an instance, the moves that were played and the outcome to a line for each of those moves."""


def seat_name(seat: int) -> str:
    """What replays call a seat."""
    return f"P{seat + 1}"
