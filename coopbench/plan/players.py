"""Reading `BACKEND/MODEL[,key=value...]`, and connecting that player."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..api_keys import guard_address, holds_secret
from ..contracts.game import Prompted
from ..contracts.player import Backend, Options, Player, Request, ServerOptions
from ..errors import UsageError, validated
from ..format.identity import PEOPLE, SELF, PlayerIdentity, bot_identity, system_hash, without_transport
from ..models.agents import PYTHON, Agent, AgentOptions, AgentPlayer, load_agent, own_name
from ..models.prices import Prices
from ..registry import Registry, serving
from .sweeps import SYSTEM, Variant, system_prompt, unswept, variants

PERSON = "human"
PANEL = "panel"
EACH_OTHER = "each-other"
LONGEST_NAME = 200
_RESERVED = (PEOPLE, SELF, PANEL, EACH_OTHER)
_OPTION = re.compile(r"\s*[\w.]+\s*=")

Who = str | Agent | Callable[..., Any]
"""A player, as a program names it."""


@dataclass(frozen=True)
class PlannedPlayer:
    """A player that is ready to play. Bots and recorded people need no connection, and so have none."""

    identity: PlayerIdentity
    options: Options = field(default_factory=Options)
    backend: Backend | None = None
    connect: Callable[[], Player] | None = None
    connection: Player | None = None
    system: str | None = None
    given_identity: PlayerIdentity | None = None
    """What its options make it, where a folder holds it as `identity`."""
    agent: AgentPlayer | None = None
    """The user's own function or class. It is the `connection` too, unless it calls a model, which then is that."""

    @property
    def is_unversioned(self) -> bool:
        """Whether it is an agent for which the user has not said when it changes."""
        return self.agent is not None and not self.agent.has_version

    @property
    def makes_calls(self) -> bool:
        """Whether the run itself calls a model or a person for it."""
        return self.connection is not None and self.connection is not self.agent

    @property
    def prices(self) -> Prices | None:
        return Prices.of(self.options, self.connection)

    @property
    def temperature(self) -> float | None:
        """The temperature that the user set, as an option or among the `extra` fields."""
        extra = self.options.extra.get("temperature") if isinstance(self.options, ServerOptions) else None
        if self.options.temperature is None and isinstance(extra, int | float):
            return float(extra)
        return self.options.temperature

    def as_sent(self, request: Request) -> Request:
        if not self.system:
            return request
        return replace(request, messages=[{"role": "system", "content": self.system}, *request.messages])


@dataclass(frozen=True)
class _Named:
    """What a spec says. `model` is the spec without its options, and `served` is what the back end is asked for."""

    backend: Backend
    model: str
    served: str
    values: Mapping[str, Any]
    agent: AgentPlayer | None = None
    """For an agent that calls a model. `model` is then the agent's, and the rest is the model's."""


class Connector:
    """Checks and connects players, with no paid call. Each is connected once, however often it is named."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._connected: dict[str, PlannedPlayer] = {}
        self._agents: dict[str, Agent] = {}
        """Those that a program has given, by the spec that stands for each."""
        self._settled: dict[str, PlannedPlayer] = {}
        self._modules: dict[Path, Any] = {}

    @property
    def has_given_agents(self) -> bool:
        """Whether any player is a function that no command line could name."""
        return bool(self._agents)

    def specs(self, players: Who | Sequence[Who]) -> Any:
        """The same players, with a spec in place of each function or class."""
        if isinstance(players, list | tuple):
            return [self.specs(each) for each in players]
        if not (isinstance(players, Agent) or callable(players)):
            return players
        agent = players if isinstance(players, Agent) else Agent(players)
        for spec, known in self._agents.items():
            if (known.function, known.options) == (agent.function, agent.options):
                return spec
        spec = f"{PYTHON}/{own_name(agent.function)} {len(self._agents)}"
        self._agents[spec] = agent
        return spec

    def spec_for(self, identity: PlayerIdentity) -> str:
        """A spec for a player whose moves come from elsewhere, so that nothing is connected and no code is run."""
        spec = f"settled/{len(self._settled)}"
        self._settled[spec] = PlannedPlayer(identity)
        return spec

    def players(self, spec: str, defaults: Mapping[str, Any], folder: Path, ranked: bool) -> list[PlannedPlayer]:
        """The player that `spec` names; or if it is `ranked`, one for each value that `defaults` sweep.

        `defaults` are options for models, and their files may be in `folder`.
        """
        if spec in self._settled:
            return [self._settled[spec]]
        if _is_bot(spec):
            return [_bot(*_parsed(spec))]
        named = self._named(spec)
        defaults, known = _defaults_for(named, defaults), named.backend.options
        found = variants(defaults, known, folder) if ranked else [Variant(unswept(defaults, known), {})]
        players = []
        for variant in found:
            key = repr((spec, variant, folder))
            if key not in self._connected:
                self._connected[key] = _connect(named, variant, folder)
            players.append(self._connected[key])
        return players

    def partner(self, name: str, partner: Prompted, folder: Path) -> PlannedPlayer:
        """One of a panel of models. A suite's `[options]` do not reach it, so that every player meets the same one."""
        spec = partner.model or ""
        named = None if _is_bot(spec) else self._named(spec)
        if named is None or named.backend.kind != "model":
            raise UsageError(f"{name} must be played by a model, and {spec} is none")
        key = repr((name, partner, folder))
        if key not in self._connected:
            prompt = {} if partner.system is None else {SYSTEM: partner.system}
            own = replace(named, values={**named.values, **prompt, "name": name})
            self._connected[key] = _connect(own, Variant({}, {}), folder)
        return self._connected[key]

    def is_swept(self, spec: str, defaults: Mapping[str, Any]) -> bool:
        """Whether `defaults` list several values for one of this player's options."""
        if _is_bot(spec):
            return False
        named = self._named(spec)
        defaults = _defaults_for(named, defaults)
        return unswept(defaults, named.backend.options) != defaults

    def _named(self, spec: str) -> _Named:
        if spec in self._agents:
            agent = self._agents[spec]
            return self._agent(agent.function, f"{PYTHON}/{own_name(agent.function)}", agent.options)
        model, values = _parsed(spec)
        prefix, _, rest = model.partition("/")
        if model in (PANEL, SELF, EACH_OTHER):
            raise UsageError(f"{model} goes with --with. To rank the bots, name each one, or run once without -p")
        if prefix != PYTHON and re.search(r"\.py:\w+$", model):
            raise UsageError(f"write an agent as {PYTHON}/{model}")
        if prefix == PYTHON and PYTHON not in self.registry.backends:
            return self._agent(load_agent(rest, self._modules), model, values)
        backend, name = serving(self.registry.backends, model, also=["bot", PYTHON])
        if backend.kind == "model" and not rest:
            raise UsageError(f"name the model too, as in {prefix}/MODEL")
        return _Named(backend, model, name, values)

    def _agent(self, function: Callable[..., Any], model: str, values: Mapping[str, Any]) -> _Named:
        if "model" not in values:
            backend = Backend(
                name=PYTHON, summary="", connect=lambda _, options: AgentPlayer(function, options), options=AgentOptions
            )
            return _Named(backend, model, "", values)
        own = validated(AgentOptions, {key: values.get(key) for key in ("model", "version")}, f"{model} option")
        called = None if _is_bot(own.model or "") else self._named(own.model or "")
        if called is None or called.backend.kind != "model" or called.model.startswith(f"{PYTHON}/"):
            raise UsageError(f"{model}: model= names a language model, and {own.model} is none")
        others = {key: value for key, value in values.items() if key not in own.model_fields_set}
        agent = AgentPlayer(function, own.model_copy(update={"model": called.model}))
        return replace(called, model=model, values={**called.values, **others}, agent=agent)


def _defaults_for(named: _Named, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Those that apply to a player, and that it does not set itself."""
    if named.backend.kind != "model":
        return {}
    applying = {key: value for key, value in defaults.items() if key not in named.values}
    if issubclass(named.backend.options, AgentOptions):  # a server's options mean nothing to it
        return {key: value for key, value in applying.items() if key in (SYSTEM, *AgentOptions.model_fields)}
    return applying


def _connect(named: _Named, variant: Variant, folder: Path) -> PlannedPlayer:
    backend, model, values = named.backend, named.model, {**variant.options, **named.values}
    system = None
    if backend.kind == "model" and SYSTEM in values and SYSTEM not in backend.options.model_fields:
        system = system_prompt(values.pop(SYSTEM), folder)
    if holds_secret({key: value for key, value in values.items() if key != "base_url"}):
        raise UsageError(
            f"{model}: an option seems to hold a key, and would be stored. Keys come from the environment: name the "
            "variable with api_key_env. Give a server's address as base_url"
        )
    if isinstance(values.get("base_url"), str):
        guard_address(values["base_url"], model)
    options = validated(backend.options, values, f"{model} option")
    if (options.price_in is None) != (options.price_out is None):
        raise UsageError(f"{model}: give both price_in and price_out, in US dollars a million tokens")
    connect = partial(backend.connect, named.served, options)
    connection = connect()
    if not isinstance(connection, Player):
        raise UsageError(f"the back end {backend.name} gave a {type(connection).__name__}, not a Player")
    labels = dict(variant.labels)
    if system and options.name is None:
        labels.setdefault(SYSTEM, system.label)
    default_name = f"{model}+{named.agent.model}" if named.agent else model
    name = "+".join([default_name if options.name is None else options.name, *filter(None, labels.values())])
    text = system.text if system and system.text else None
    facts = without_transport(options.model_dump(mode="json", exclude=set(options.operational), exclude_defaults=True))
    if named.agent:
        facts["calls"] = connection.revision or named.agent.model
    identity = PlayerIdentity(
        name=checked_name(name),
        kind=backend.kind,
        model=model,
        revision=(named.agent or connection).revision,
        options=facts if text is None else facts | {SYSTEM: system_hash(text)},
    )
    agent = connection if isinstance(connection, AgentPlayer) else named.agent
    return PlannedPlayer(identity, options, backend, connect, connection, text, agent=agent)


def checked_name(name: str) -> str:
    if name in _RESERVED or not name.isprintable() or not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"a player cannot be named {name[:LONGEST_NAME]!r}; give it another with name=")
    return name


def _is_bot(spec: str) -> bool:
    return re.match(r"\s*(bot\s*(/|,|$)|panel/)", spec) is not None


def _bot(model: str, values: dict[str, Any]) -> PlannedPlayer:
    if values.keys() - {"name"}:
        raise UsageError(f"{model}: a bot takes no option but name")
    return PlannedPlayer(bot_identity(model, checked_name(values.get("name", model))))


def _parsed(spec: str) -> tuple[str, dict[str, Any]]:
    """The model and its options. A system prompt runs on over commas, up to the next `key=`."""
    model, *pieces = spec.rstrip(", ").split(",")
    pairs: list[str] = []
    for piece in pieces:
        if pairs and pairs[-1].partition("=")[0].strip() == SYSTEM and not _OPTION.match(piece):
            pairs[-1] += f",{piece}"
        else:
            pairs.append(piece)
    return model.strip(), _option_values(model.strip(), [pair.strip() for pair in pairs])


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
