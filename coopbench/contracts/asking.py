"""How a game asks its seats for moves."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import Field, SkipValidation

from ..frozen import Frozen
from .screens import Screen

T = TypeVar("T")


class Illegal(Exception):
    """Raised by a parser. The seat is shown the message and asked again, and its reply gets the mark `rule`."""


class Unreadable(Illegal):
    """The same for a reply that holds no move at all, which gets the mark `format`. The readers raise it."""


class Forfeit(Exception):
    """Thrown into a game when `seats` have used all their tries. Uncaught, it ends the episode with 0."""

    def __init__(self, seats: tuple[int, ...]) -> None:
        super().__init__(seats)
        self.seats = seats


class Step(NamedTuple):
    """A move that was played, as the game's parser gave it, and the view from which it was made."""

    seat: int
    view: Any
    move: Any


@dataclass(frozen=True, eq=False)  # so that a view which holds one can still be hashed
class Briefing:
    """What a player is told of its partner: as `text` for models, and as `habits` and `secrets` for bots."""

    text: str
    habits: Any = None
    secrets: Any = None


class View(Frozen):
    """All that a seat may know at one move. Models, people and bots get this and nothing else."""

    briefing: SkipValidation[Briefing | None] = Field(default=None, exclude=True, repr=False)
    """Only under the control Told, or for `bot/informed`. The engine sets it, and puts its text before the prompt."""

    @abstractmethod
    def prompt(self) -> str:
        """The next message in the seat's conversation. The first should give the rules; without `history`, each."""

    def screen(self) -> Screen | None:
        """The same knowledge laid out for a person. Without it, people read the prompts."""
        return None


@dataclass(frozen=True, slots=True)
class Ask(Generic[T]):
    """A question to one seat. `parse` turns the reply into a move, or raises `Illegal`."""

    seat: int
    view: View
    parse: Callable[[str], T]
    meanwhile: Callable[[int], View] | None = None
    """From another seat to what a person there is shown while they wait. It is neither recorded nor sent to models."""


@dataclass(frozen=True, slots=True)
class Words:
    """A question to the word validator."""

    words: tuple[str, ...]


Play = Generator[tuple[Ask[Any], ...] | Words, Any, T]
"""What a game's `play` returns: `Play[MyOutcome]`."""


def ask(seat: int, view: View, parse: Callable[[str], T], meanwhile: Callable[[int], View] | None = None) -> Play[T]:
    """Ask one seat: `move = yield from ask(...)`. The arguments are those of `Ask`."""
    moves = yield from ask_all([Ask(seat, view, parse, meanwhile)])
    return moves[0]


def ask_all(asks: Iterable[Ask[T]]) -> Play[list[T]]:
    """Ask several seats at the same time. The moves come back in the order asked."""
    moves: list[T] = yield tuple(asks)
    return moves


def non_words(words: Iterable[str]) -> Play[list[str]]:
    """Those of `words` that the validator rejects. The game's settings must extend `WordSettings`."""
    rejected: list[str] = yield Words(tuple(words))
    return rejected
