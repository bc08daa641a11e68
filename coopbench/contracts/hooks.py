"""The hooks. Each only collects objects; none runs while a game is played."""

from collections.abc import Iterable
from typing import Protocol

import pluggy

from .game import Game
from .measures import Analysis, Embedder, Metric
from .player import Backend, Executor
from .sources import Importer, Validator

hookspec = pluggy.HookspecMarker("coopbench")
hookimpl = pluggy.HookimplMarker("coopbench")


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
