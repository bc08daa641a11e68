"""The hooks, and the parts that only they supply: word validators and importers. None runs while a game is played."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pluggy

from .game import Game, Instance, Outcome
from .metrics import Analysis, Embedder, Metric
from .player import Backend, Executor
from .settings import Settings

Reject = Callable[[Sequence[str]], Collection[str]]
"""From words to those of them that do not exist."""

hookspec = pluggy.HookspecMarker("coopbench")
hookimpl = pluggy.HookimplMarker("coopbench")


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


class Hooks(Protocol):
    """A plugin implements any of these. Every command calls them, so they must be quick and do no I/O."""

    @hookspec
    def coopbench_games(self) -> Iterable[Game]:
        """Return games: the newest version of each, and any older ones that can still be played."""

    @hookspec
    def coopbench_backends(self) -> Iterable[Backend]:
        """Return back ends, each of which serves the players written `NAME/MODEL`."""

    @hookspec
    def coopbench_metrics(self) -> Iterable[Metric]:
        """Return metrics for other packages' games, or for all. They appear on the boards of old runs too."""

    @hookspec
    def coopbench_validators(self) -> Iterable[Validator]:
        """Return word validators, which a word game's setting `validator` chooses among."""

    @hookspec
    def coopbench_analyses(self) -> Iterable[Analysis]:
        """Return analyses, which add tables and plots to a game's part of the report."""

    @hookspec
    def coopbench_embedders(self) -> Iterable[Embedder]:
        """Return sources of word vectors, which `--embedder` chooses among."""

    @hookspec
    def coopbench_importers(self) -> Iterable[Importer]:
        """Return readers of data sets, which `coopbench import` chooses among."""

    @hookspec
    def coopbench_executors(self) -> Iterable[Executor]:
        """Return places other than this process where models can run."""
