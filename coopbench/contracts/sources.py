"""What a run takes from outside: verdicts on words, and episodes played elsewhere."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .game import Instance, Outcome
from .settings import Settings

Reject = Callable[[Sequence[str]], Collection[str]]
"""From words to those of them that do not exist."""


@dataclass(frozen=True, kw_only=True)
class Validator:
    """Decides which words exist."""

    name: str
    summary: str
    connect: Callable[[str], Reject]
    """From a language to a function that returns those of its words that do not exist.

    The first raises `UsageError` for a language that it lacks; the second `ProviderError` for an outage.
    """
    remote: bool = False
    """Whether that function waits on a network. It is then called from threads."""


@dataclass(frozen=True, kw_only=True)
class Imported:
    """An episode that was played elsewhere."""

    players: Sequence[str]
    """In seat order. People are `human` or `human/LABEL`."""
    instance: Instance
    replies: Sequence[tuple[int, str]]
    """Seats and what they said, in order."""
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class Importer:
    """Serves `coopbench import NAME PATH`."""

    name: str
    summary: str
    game: str
    """`NAME` or `NAME@VERSION`, as for `run`."""
    settings: Callable[[], Settings]
    """The game's settings that are nearest to how the data was collected."""
    read: Callable[[Path], Iterable[Imported]]
    role: str | None = None
    """The one role that the data ranks; by default, all."""
