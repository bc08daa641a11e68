"""Reading `BACKEND/MODEL[,key=value...]`."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..contracts.errors import UsageError, validated
from ..contracts.player import Backend, Options, Player
from ..contracts.record import Identity
from ..registry import Registry, serving

PEOPLE = "people"
SELF = "self"
_RESERVED = (PEOPLE, SELF, "panel", "each-other")
_SECRET = re.compile(r"(^|[._-])(api_?key|key|key_id|token|secret|password|authorization|credentials?)$", re.I)


@dataclass(frozen=True)
class Entrant:
    """A player that is ready to play. A bot has no back end: each game has its own of that name."""

    identity: Identity
    options: Options
    backend: Backend | None = None
    connect: Callable[[], Player] | None = None
    player: Player | None = None


def enter(spec: str, registry: Registry, defaults: Mapping[str, Any] | None = None) -> Entrant:
    """Check a player and connect it, with no paid call. `defaults` are options for models."""
    model, *pairs = (part.strip() for part in spec.split(","))
    prefix, _, rest = model.partition("/")
    values = _values(model, pairs)
    if prefix == "bot":
        if values.keys() - {"name"}:
            raise UsageError(f"{model}: a bot takes no option but name")
        return Entrant(Identity(name=checked_name(values.get("name", model)), kind="bot", model=model), Options())

    backend, name = serving(registry.backends, model, also=["bot"])
    if backend.kind == "model":
        if not rest:
            raise UsageError(f"name the model too, as in {prefix}/MODEL")
        values = {**(defaults or {}), **values}
    if _holds_secret(values):
        raise UsageError(f"{model}: keys come from the environment; name the variable with api_key_env")
    options = validated(backend.options, values, f"{model} option")
    if (options.price_in is None) != (options.price_out is None):
        raise UsageError(f"{model}: give both price_in and price_out, in US dollars a million tokens")
    connect = partial(backend.connect, name, options)
    player = connect()
    identity = Identity(
        name=checked_name(model if options.name is None else options.name),
        kind=backend.kind,
        model=model,
        revision=player.revision,
        options=options.model_dump(mode="json", exclude=set(options.operational), exclude_defaults=True),
    )
    return Entrant(identity, options, backend, connect, player)


def _values(model: str, pairs: list[str]) -> dict[str, Any]:
    """Options by name. A dotted name is a path into an option that is a table, and its value is JSON."""
    values: dict[str, Any] = {}
    for pair in filter(None, pairs):
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise UsageError(f"{model}: write each option as key=value; give each player its own -p")
        *path, last = key.split(".")
        table = values
        for step in path:
            if not isinstance(table := table.setdefault(step, {}), dict):
                raise UsageError(f"{model}: {step} is given both as a value and as a table")
        try:
            table[last] = json.loads(text) if path else text
        except ValueError:
            table[last] = text
    return values


def _holds_secret(value: object) -> bool:
    if isinstance(value, dict):
        return any(_SECRET.search(str(key)) or _holds_secret(each) for key, each in value.items())
    return isinstance(value, list) and any(map(_holds_secret, value))


def checked_name(name: str) -> str:
    if name in _RESERVED or not name.isprintable() or not 0 < len(name) <= 200:
        raise UsageError(f"a player cannot be named {name[:200]!r}; give it another with name=")
    return name
