"""Reading `BACKEND/MODEL[,key=value...]`, and connecting that player."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..contracts.player import Backend, Options, Player, ServerOptions
from ..errors import UsageError, validated
from ..format.identity import PEOPLE, SELF, PlayerIdentity
from ..keys import holds_secret
from ..registry import Registry, serving
from .prices import Prices

PERSON = "human"
PANEL = "panel"
EACH_OTHER = "each-other"
LONGEST_NAME = 200
_RESERVED = (PEOPLE, SELF, PANEL, EACH_OTHER)


@dataclass(frozen=True)
class PlannedPlayer:
    """A player that is ready to play. Bots and recorded people need no connection, and so have none."""

    identity: PlayerIdentity
    options: Options = field(default_factory=Options)
    backend: Backend | None = None
    connect: Callable[[], Player] | None = None
    connection: Player | None = None

    @property
    def prices(self) -> Prices | None:
        """What its tokens cost, if that is known."""
        return Prices.of(self.options, self.connection)

    @property
    def temperature(self) -> float | None:
        """The temperature that the user set, as an option or among the `extra` fields."""
        extra = self.options.extra.get("temperature") if isinstance(self.options, ServerOptions) else None
        if self.options.temperature is None and isinstance(extra, int | float):
            return float(extra)
        return self.options.temperature


class Connector:
    """Checks and connects players, with no paid call. Each is connected once, however often it is named."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._connected: dict[str, PlannedPlayer] = {}

    def player(self, spec: str, defaults: Mapping[str, Any]) -> PlannedPlayer:
        """The player that `spec` names. `defaults` are options for models."""
        key = repr((spec, defaults))
        if key not in self._connected:
            model, *pairs = (part.strip() for part in spec.split(","))
            values = _option_values(model, pairs)
            is_bot = model.partition("/")[0] == "bot"
            self._connected[key] = _bot(model, values) if is_bot else self._connect(model, values, defaults)
        return self._connected[key]

    def _connect(self, model: str, values: dict[str, Any], defaults: Mapping[str, Any]) -> PlannedPlayer:
        backend, name = serving(self.registry.backends, model, also=["bot"])
        if backend.kind == "model":
            prefix, _, rest = model.partition("/")
            if not rest:
                raise UsageError(f"name the model too, as in {prefix}/MODEL")
            values = {**defaults, **values}
        if holds_secret(values):
            raise UsageError(f"{model}: keys come from the environment; name the variable with api_key_env")
        options = validated(backend.options, values, f"{model} option")
        if (options.price_in is None) != (options.price_out is None):
            raise UsageError(f"{model}: give both price_in and price_out, in US dollars a million tokens")
        connect = partial(backend.connect, name, options)
        connection = connect()
        if not isinstance(connection, Player):
            raise UsageError(f"the back end {backend.name} gave a {type(connection).__name__}, not a Player")
        identity = PlayerIdentity(
            name=checked_name(model if options.name is None else options.name),
            kind=backend.kind,
            model=model,
            revision=connection.revision,
            options=options.model_dump(mode="json", exclude=set(options.operational), exclude_defaults=True),
        )
        return PlannedPlayer(identity, options, backend, connect, connection)


def checked_name(name: str) -> str:
    """The name, if a player may have it."""
    if name in _RESERVED or not name.isprintable() or not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"a player cannot be named {name[:LONGEST_NAME]!r}; give it another with name=")
    return name


def _bot(model: str, values: dict[str, Any]) -> PlannedPlayer:
    if values.keys() - {"name"}:
        raise UsageError(f"{model}: a bot takes no option but name")
    return PlannedPlayer(PlayerIdentity(name=checked_name(values.get("name", model)), kind="bot", model=model))


def _option_values(model: str, pairs: list[str]) -> dict[str, Any]:
    """Options by name. A dotted name is a path into an option that is a table, and its value is JSON."""
    values: dict[str, Any] = {}
    for pair in filter(None, pairs):
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise UsageError(f"{model}: write each option as key=value; give each player its own -p")
        *path, last = key.split(".")
        table = values
        for step in path:
            table = table.setdefault(step, {})
            if not isinstance(table, dict):
                raise UsageError(f"{model}: {step} is given both as a value and as a table")
        try:
            table[last] = json.loads(text) if path else text
        except (ValueError, RecursionError):
            table[last] = text
    return values
