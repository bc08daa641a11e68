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
    @hookspec
    def coopbench_games(self) -> Iterable[Game]: ...

    @hookspec
    def coopbench_backends(self) -> Iterable[Backend]: ...

    @hookspec
    def coopbench_metrics(self) -> Iterable[Metric]: ...

    @hookspec
    def coopbench_validators(self) -> Iterable[Validator]: ...

    @hookspec
    def coopbench_analyses(self) -> Iterable[Analysis]: ...

    @hookspec
    def coopbench_embedders(self) -> Iterable[Embedder]: ...

    @hookspec
    def coopbench_importers(self) -> Iterable[Importer]: ...

    @hookspec
    def coopbench_executors(self) -> Iterable[Executor]: ...
