"""The registry: what the installed plugins supply, and which of them failed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from typing import Any, Generic, TypeVar

import pluggy

from .contracts.game import Game
from .contracts.hooks import Hooks, Importer, Validator
from .contracts.metrics import Analysis, Embedder, Metric
from .contracts.player import Backend, Executor
from .errors import UsageError, log, require_known, unknown

Part = Game | Backend | Metric | Validator | Analysis | Embedder | Importer | Executor
P = TypeVar("P", bound=Part)
Server = TypeVar("Server", Backend, Embedder)
Supplied = tuple[str, Part]
"""A package's name, and one of its parts."""

PART_OF_HOOK: dict[str, type[Part]] = {
    "coopbench_games": Game,
    "coopbench_backends": Backend,
    "coopbench_metrics": Metric,
    "coopbench_validators": Validator,
    "coopbench_analyses": Analysis,
    "coopbench_embedders": Embedder,
    "coopbench_importers": Importer,
    "coopbench_executors": Executor,
}


@dataclass(frozen=True)
class Failure:
    """Why a plugin, or one of its names, cannot be used."""

    package: str
    cause: str


class Catalog(Generic[P]):
    """The parts of one kind: iterate over them, or index by name.

    A name that two packages claim belongs to neither, since results would depend on the order of loading.
    """

    def __init__(self, noun: str, part_type: type[P], supplied: Iterable[Supplied]) -> None:
        self.noun = noun
        self._claims: dict[str, list[tuple[str, P]]] = {}
        for package, part in supplied:
            if isinstance(part, part_type):
                self._claims.setdefault(_listed_name(part), []).append((package, part))

    def __iter__(self) -> Iterator[P]:
        return (self[name] for name in self._claims if not self._is_disputed(name))

    def __contains__(self, name: str) -> bool:
        return name in self._claims

    def __getitem__(self, name: str) -> P:
        return self._claimed(name)[0]

    def package_of(self, part: P) -> str | None:
        """The package that supplied a part."""
        return next((package for package, each in self._claims.get(_listed_name(part), ()) if each is part), None)

    def clashes(self) -> Iterator[Failure]:
        """A failure for each package that claims a disputed name."""
        for name in filter(self._is_disputed, self._claims):
            for package, _ in self._claims[name]:
                yield Failure(package, self._dispute(name))

    def _claimed(self, name: str) -> list[P]:
        require_known(self.noun, name, self._claims)
        if self._is_disputed(name):
            raise UsageError(self._dispute(name))
        return [part for _, part in self._claims[name]]

    def _is_disputed(self, name: str) -> bool:
        return len(self._claims[name]) > 1

    def _dispute(self, name: str) -> str:
        packages = " and ".join(package for package, _ in self._claims[name])
        return f"the {self.noun} {name!r} is claimed by {packages}; uninstall or rename one"


class Games(Catalog[Game]):
    """The games. Iteration and a bare name give the newest version of each; `NAME@VERSION` gives any."""

    def __contains__(self, name: str) -> bool:
        bare, _, version = name.partition("@")
        return any(version in ("", str(game.version)) for _, game in self._claims.get(bare, ()))

    def __getitem__(self, name: str) -> Game:
        bare, at, version = name.partition("@")
        games = self.versions(bare)
        if not at:
            return games[-1]
        for game in games:
            if str(game.version) == version:
                return game
        release = self.release_for(bare, int(version)) if version.isdecimal() else None
        if release:
            raise UsageError(f"{name} is retired; {release} can play it")
        installed = ", ".join(f"{bare}@{game.version}" for game in games)
        raise UsageError(f"{name} is not installed; its package has only {installed}")

    def release_for(self, name: str, version: int) -> str | None:
        """If that version of a game has been retired for a newer one, the release that can still play it."""
        if name not in self or f"{name}@{version}" in self or not 0 < version < self[name].version:
            return None
        return self[name].retired.get(version, f"an earlier release of {self.package_of(self[name])}")

    def versions(self, name: str) -> list[Game]:
        """All installed versions of a game, the oldest first."""
        return sorted(self._claimed(name), key=lambda game: game.version)

    def _is_disputed(self, name: str) -> bool:
        # One package owns all of a game's versions, or a stranger's "version 3" would take over the bare name.
        claims = self._claims[name]
        packages = {package for package, _ in claims}
        versions = {game.version for _, game in claims}
        return len(packages) > 1 or len(versions) < len(claims)


class Registry:
    """The parts of all installed plugins, and any `parts` given here, as from a notebook."""

    def __init__(self, *parts: Part) -> None:
        self.versions: dict[str, str] = {}
        """The version of each package that has a plugin."""
        self._parts = parts
        self._broken: list[Failure] = []
        supplied = list(self._load_plugins())
        for part in parts:
            if not isinstance(part, Part):
                raise UsageError(f"{part!r} is not a Game, Backend, Metric or other part that a plugin can supply")
            supplied.append(("this program", part))

        self.games = Games("game", Game, supplied)
        for game in self.games:
            own: list[Metric | Analysis] = [*game.metrics, *game.analyses]
            supplied += [(self.games.package_of(game) or "", replace(each, game=game.name)) for each in own]
        self.backends = Catalog("back end", Backend, supplied)
        self.metrics = Catalog("metric", Metric, supplied)
        self.validators = Catalog("validator", Validator, supplied)
        self.analyses = Catalog("analysis", Analysis, supplied)
        self.embedders = Catalog("embedder", Embedder, supplied)
        self.importers = Catalog("importer", Importer, supplied)
        self.executors = Catalog("executor", Executor, supplied)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the plugins for itself."""
        return Registry, self._parts

    def own_metrics(self, game: Game) -> list[Metric]:
        """Those that are for this version of a game, and come from its package. Records store them."""
        package, names = self.games.package_of(game), (game.name, f"{game.name}@{game.version}")
        return [each for each in self.metrics if each.game in names and self.metrics.package_of(each) == package]

    @property
    def failures(self) -> list[Failure]:
        """Plugins that did not load, and names claimed twice."""
        failures = list(self._broken)
        for catalog in vars(self).values():
            if isinstance(catalog, Catalog):
                failures += catalog.clashes()
        return failures

    def _load_plugins(self) -> Iterator[Supplied]:
        for point in entry_points(group="coopbench"):
            package = point.dist.name if point.dist else point.value
            if point.dist and package not in self.versions:
                self.versions[package] = point.dist.version
            try:
                parts = _parts_of(point.load())
            except (Exception, SystemExit) as error:
                self._broken.append(Failure(package, f"{point.value}: {type(error).__name__}: {error}"))
            else:
                yield from ((package, part) for part in parts)


def registry_for_play(given: Registry | None) -> Registry:
    """The registry that a caller gave, or else the installed plugins, after a warning of each that failed."""
    registry = given or Registry()
    for failure in registry.failures:
        log.warning("%s: %s", failure.package, failure.cause)
    return registry


def serving(catalog: Catalog[Server], spec: str, also: Sequence[str] = ()) -> tuple[Server, str]:
    """The back end or embedder of `NAME/MODEL`, and the model to ask it for. `also` are more names to suggest."""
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
    raise UsageError(f"{unknown(catalog.noun, prefix, names)} (Write it as NAME/MODEL.)")


def _listed_name(part: Part) -> str:
    """Two games may each have a metric or an analysis of one name."""
    if isinstance(part, Metric | Analysis) and part.game:
        return f"{part.game}.{part.name}"
    return part.name


def _parts_of(plugin: object) -> list[Part]:
    """Call a plugin's hooks. Raises for any mistake, so that a plugin is used whole or not at all."""
    # A manager for each plugin, so that a fault names its package and spares the rest.
    manager = pluggy.PluginManager("coopbench")
    manager.add_hookspecs(Hooks)
    marked = [name for name in dir(plugin) if manager.parse_hookimpl_opts(plugin, name) is not None]
    for name in dir(plugin):
        if name in marked and name not in PART_OF_HOOK:
            raise unknown("hook", name, PART_OF_HOOK)
        if name.startswith("coopbench_") and name not in marked and callable(getattr(plugin, name)):
            raise UsageError(f"{name} lacks the decorator @coopbench.hookimpl")
    if not marked:
        raise UsageError("it has no function marked @coopbench.hookimpl")
    manager.register(plugin)

    parts: list[Any] = []
    for hook in marked:
        expected = PART_OF_HOOK[hook]
        for returned in getattr(manager.hook, hook)():
            for part in returned:
                if not isinstance(part, expected):
                    raise UsageError(f"{hook} returned a {type(part).__name__}, not a {expected.__name__}")
                parts.append(part)
    return parts
