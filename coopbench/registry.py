"""The registry: what the installed plugins supply, and which of them failed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from itertools import chain
from typing import Any, Generic, TypeVar

import pluggy

from .contracts.errors import UsageError, unknown
from .contracts.game import Game
from .contracts.hooks import Hooks
from .contracts.measures import Analysis, Embedder, Metric
from .contracts.player import Backend, Executor
from .contracts.sources import Importer, Validator

Part = Game | Backend | Metric | Validator | Analysis | Embedder | Importer | Executor
P = TypeVar("P", bound=Part)
Server = TypeVar("Server", Backend, Embedder)


@dataclass(frozen=True)
class Failure:
    """Why a plugin, or one of its names, cannot be used."""

    package: str
    cause: str


class Catalog(Generic[P]):
    """The parts of one kind: iterate over them, or index by name.

    A name that two packages claim belongs to neither, since results would depend on the order of loading.
    """

    def __init__(self, kind: str, part: type[P]) -> None:
        self._kind = kind
        self._type = part
        self._claims: dict[str, list[tuple[str, P]]] = {}

    def __iter__(self) -> Iterator[P]:
        return (claims[0][1] for claims in self._claims.values() if len(claims) == 1)

    def __contains__(self, name: str) -> bool:
        return name in self._claims

    def __getitem__(self, name: str) -> P:
        if name not in self._claims:
            raise unknown(self._kind, name, self._claims)
        if len(claims := self._claims[name]) > 1:
            raise UsageError(self._clash(name))
        return claims[0][1]

    def _add(self, part: P, package: str) -> None:
        name = f"{part.game}.{part.name}" if isinstance(part, Metric | Analysis) and part.game else part.name
        self._claims.setdefault(name, []).append((package, part))

    def _clash(self, name: str) -> str:
        packages = " and ".join(package for package, _ in self._claims[name])
        return f"the {self._kind} {name!r} is claimed by {packages}; uninstall or rename one"

    def _failures(self) -> Iterator[Failure]:
        for name, claims in self._claims.items():
            if len(claims) > 1:
                yield from (Failure(package, self._clash(name)) for package, _ in claims)


class Registry:
    """The parts of all installed plugins, and any `parts` given here, as from a notebook."""

    def __init__(self, *parts: Part) -> None:
        self.games = Catalog("game", Game)
        self.backends = Catalog("back end", Backend)
        self.metrics = Catalog("metric", Metric)
        self.validators = Catalog("validator", Validator)
        self.analyses = Catalog("analysis", Analysis)
        self.embedders = Catalog("embedder", Embedder)
        self.importers = Catalog("importer", Importer)
        self.executors = Catalog("executor", Executor)
        self._by_hook: dict[str, Catalog[Any]] = {f"coopbench_{name}": part for name, part in vars(self).items()}
        self._broken: list[Failure] = []
        self.versions: dict[str, str] = {}
        """The version of each package that has a plugin."""

        for point in entry_points(group="coopbench"):
            package = point.dist.name if point.dist else point.value
            try:
                self._register(point.load(), package)
            except (Exception, SystemExit) as error:
                self._broken.append(Failure(package, f"{point.value}: {type(error).__name__}: {error}"))
            if point.dist and package not in self.versions:
                self.versions[package] = point.dist.version
        for part in parts:
            self._catalog_of(part)._add(part, "this program")

    @property
    def failures(self) -> list[Failure]:
        """Plugins that did not load, and names claimed twice."""
        return [*self._broken, *(clash for catalog in self._by_hook.values() for clash in catalog._failures())]

    def _warn(self) -> None:
        for failure in self.failures:
            logging.getLogger("coopbench").warning("%s: %s", failure.package, failure.cause)

    def _catalog_of(self, part: object) -> Catalog[Any]:
        for catalog in self._by_hook.values():
            if isinstance(part, catalog._type):
                return catalog
        raise UsageError(f"{part!r} is not a Game, Backend, Metric or other part that a plugin can supply")

    def _register(self, plugin: object, package: str) -> None:
        # A manager for each plugin, so that a fault names its package and spares the rest.
        manager = pluggy.PluginManager("coopbench")
        manager.add_hookspecs(Hooks)
        marked = [name for name in dir(plugin) if manager.parse_hookimpl_opts(plugin, name) is not None]
        for name in dir(plugin):
            if name in marked and name not in self._by_hook:
                raise unknown("hook", name, self._by_hook)
            if name.startswith("coopbench_") and name not in marked and callable(getattr(plugin, name)):
                raise UsageError(f"{name} lacks the decorator @coopbench.hookimpl")
        if not marked:
            raise UsageError("it has no function marked @coopbench.hookimpl")
        manager.register(plugin)
        returned = {hook: getattr(manager.hook, hook)() for hook in marked}
        supplied: list[tuple[str, Any]] = [(hook, each) for hook in marked for each in chain(*returned[hook])]
        for hook, part in supplied:
            if not isinstance(part, expected := self._by_hook[hook]._type):
                raise UsageError(f"{hook} returned a {type(part).__name__}, not a {expected.__name__}")
        for hook, part in supplied:
            self._by_hook[hook]._add(part, package)


def serving(catalog: Catalog[Server], spec: str, also: Sequence[str] = ()) -> tuple[Server, str]:
    """The back end or embedder of `NAME/MODEL`, and the model to ask it for."""
    prefix, _, model = spec.partition("/")
    if prefix in catalog:
        return catalog[prefix], model
    if not model and any(map(str.isdigit, prefix)):
        raise UsageError(f"say who serves {spec!r}, as in openai/{spec} or local/{spec}")
    names = [*also]
    server: Server
    for server in catalog:
        names += [server.name, *(server.prefixes() if server.prefixes else ())]
        if prefix in names:
            return server, spec
    raise UsageError(f"{unknown(catalog._kind, prefix, names)} (Write it as NAME/MODEL.)")
