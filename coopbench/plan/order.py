"""What a user asks for, on the command line, in a call or in a suite file."""

import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..agents.agent import PYTHON
from ..errors import UsageError, validated
from ..files.text import read_text
from ..frozen import Frozen

DEEPEST = 20
MOST_EPISODES = 1_000_000
_FLAGS = {"games": [], "players": ["-p"], "seats": ["--seat"]}
"""The keys whose flag is not `--KEY`."""


def _names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return value  # pydantic says what is wrong with it
    return [name.strip() if isinstance(name, str) else name for name in names]


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


class Order(Frozen):
    """One set of games, players and settings. The keys are those of a suite file."""

    games: Names = ()
    players: Names = ()
    partners: Names = Field(default=(), alias="with")
    seats: Names = ()
    role: str | None = None
    episodes: int | None = Field(default=None, ge=1, le=MOST_EPISODES)
    seed: int = 0
    settings: dict[str, Any] = Field(default={}, alias="set")
    options: dict[str, Any] = {}
    folder: Path = Field(default=Path(), exclude=True)
    """Where the files that the settings name are looked for first."""


def order_of(given: Mapping[str, Any]) -> Order:
    """The order that flags or arguments give, by the keys of a suite file."""
    return validated(Order, _without_unset(given), "argument")


def suite_orders(suite: Path, given: Mapping[str, Any]) -> list[Order]:
    """An order for each of a suite's runs. A run overrides the top level, and what was `given` overrides both."""
    given = _without_unset(given)
    shared, runs = _read_suite(suite)
    for table in (shared, *runs):
        _require_no_code(table, suite)
        _drop_scoped_settings(table, given.get("set", {}))
    merged = [_merged(shared, run, given, {"folder": suite.parent}) for run in runs]
    return [validated(Order, values, f"key in {suite}") for values in merged]


def command(given: Mapping[str, Any]) -> str:
    """The command line that asks for the same, from flags without their dashes."""
    words = ["coopbench", "run"]
    for key, value in given.items():
        for argument in _arguments(value):
            words += [*_FLAGS.get(key, [f"--{key}"]), argument]
    return shlex.join(words)


def _arguments(value: object) -> list[str]:
    """What follows each use of a flag."""
    if value is None:
        return []
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_arguments(setting))}" for name, setting in value.items()]
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return [str(value)]


def _without_unset(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value or value == 0}


def _read_suite(suite: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The top level, and the [[run]] tables."""
    try:
        shared = _lower(tomllib.loads(read_text(suite)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{suite} is not valid TOML: {error}") from None
    except RecursionError:
        raise UsageError(f"{suite} is nested too deeply") from None
    if _depth(shared) > DEEPEST:
        raise UsageError(f"{suite} is nested more than {DEEPEST} deep")
    if not shared:
        raise UsageError(f"{suite} is empty")
    runs = shared.pop("run", [{}])
    if not runs or not isinstance(runs, list) or not all(isinstance(run, dict) for run in runs):
        raise UsageError(f"{suite}: write each run as a [[run]] table")
    return shared, [_lower(run) for run in runs]


def _require_no_code(table: Mapping[str, Any], suite: Path) -> None:
    """Suites are passed around, and opening one must be safe."""
    for key in "players", "with", "seats":
        names = _names(table.get(key, []))
        for name in names if isinstance(names, list) else ():
            if isinstance(name, str) and name.partition("/")[0].strip() == PYTHON:
                raise UsageError(f"{suite} names {name}, but a suite never runs code. If you trust it, give it by flag")


def _drop_scoped_settings(table: dict[str, Any], flags: Mapping[str, Any]) -> None:
    """Remove each GAME.KEY whose plain KEY is among the flags, since the narrower key would win over the flag."""
    settings = table.get("set")
    if not isinstance(settings, dict):
        return
    for scope in settings.values():
        if isinstance(scope, dict):
            for key in flags:
                scope.pop(key, None)


def _depth(value: object) -> int:
    """Level by level, since recursion is what a deep file would break."""
    depth, level = 0, [value]
    while level and depth <= DEEPEST:
        tables = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        depth, level = depth + 1, [inner for table in tables for inner in table]
    return depth


def _lower(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            under = merged.get(key)
            merged[key] = _merged(under, value) if isinstance(under, dict) and isinstance(value, dict) else value
    return merged
