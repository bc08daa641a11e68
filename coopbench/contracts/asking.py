"""How a game asks its seats for moves."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict

from ..frozen import Frozen

T = TypeVar("T")


class Illegal(Exception):
    """Raised by a parser. The seat is shown the message and asked again."""


class Forfeit(Exception):
    """Thrown into a game when `seats` have used all their tries. Uncaught, it ends the episode with 0."""

    def __init__(self, seats: tuple[int, ...]) -> None:
        super().__init__(seats)
        self.seats = seats


class Screen(Frozen):
    """A view laid out for a person, in the terminal or the browser."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str
    text: str = ""
    cards: tuple[str, ...] = ()
    """Words shown as a board."""
    marked: tuple[str, ...] = ()
    """The cards to highlight."""
    pick: int = 0
    """If above 0, the move is up to this many of the cards."""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    """The history so far, as a table under `columns`."""
    label: str = "Your move"
    numeric: bool = False


class View(Frozen):
    """All that a seat may know at one move. Models, people and bots get this and nothing else."""

    @abstractmethod
    def prompt(self) -> str:
        """The next message in the seat's conversation. The first one should give the rules."""

    def screen(self) -> Screen | None:
        """The same knowledge laid out for a person. Without it, people read the prompts."""
        return None


@dataclass(frozen=True, slots=True)
class Ask(Generic[T]):
    """A question to one seat. `parse` turns the reply into a move, or raises `Illegal`."""

    seat: int
    view: View
    parse: Callable[[str], T]


@dataclass(frozen=True, slots=True)
class Words:
    """A question to the word validator."""

    words: tuple[str, ...]


Play = Generator[tuple[Ask[Any], ...] | Words, Any, T]
"""What a game's `play` returns: `Play[MyOutcome]`."""


def ask(seat: int, view: View, parse: Callable[[str], T]) -> Play[T]:
    """Ask one seat: `move = yield from ask(...)`."""
    moves = yield from ask_all([Ask(seat, view, parse)])
    return moves[0]


def ask_all(asks: Iterable[Ask[T]]) -> Play[list[T]]:
    """Ask several seats at the same time. The moves come back in the order asked."""
    moves: list[T] = yield tuple(asks)
    return moves


def non_words(words: Iterable[str]) -> Play[list[str]]:
    """Those of `words` that the validator rejects. The game's settings must extend `WordSettings`."""
    rejected: list[str] = yield Words(tuple(words))
    return rejected
