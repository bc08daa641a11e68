"""What a user asks for, on the command line, in a call or in a suite file."""

import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..contracts.data import Frozen
from ..contracts.errors import UsageError, validated
from ..contracts.files import read_text


def _names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return (
        [name.strip() if isinstance(name, str) else name for name in names]
        if isinstance(names, list | tuple)
        else value
    )


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


class Order(Frozen):
    """One set of games, players and settings. The keys are those of a suite file."""

    games: Names = ()
    players: Names = ()
    partners: Names = Field(default=(), alias="with")
    seats: Names = ()
    role: str | None = None
    episodes: int | None = Field(default=None, ge=1, le=1_000_000)
    seed: int = 0
    settings: dict[str, Any] = Field(default={}, alias="set")
    options: dict[str, Any] = {}
    folder: Path = Field(default=Path(), exclude=True)
    """Where the files that the settings name are looked for first."""


def orders(given: Mapping[str, Any], suite: str | Path | None) -> list[Order]:
    """The suite's runs, or one run if there is no suite, each overridden by what was `given`."""
    given = {key: value for key, value in given.items() if value or value == 0}
    if suite is None:
        return [validated(Order, given, "argument")]
    try:
        shared = _lower(tomllib.loads(read_text(suite)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{suite} is not valid TOML: {error}") from None
    if not shared:
        raise UsageError(f"{suite} is empty")
    runs = shared.pop("run", [{}])
    if not runs or not isinstance(runs, list) or not all(isinstance(run, dict) for run in runs):
        raise UsageError(f"{suite}: write each run as a [[run]] table")
    for table in (shared, *runs):
        scopes = table["set"].values() if isinstance(table.get("set"), dict) else ()
        for scope in (each for each in scopes if isinstance(each, dict)):
            for key in scope.keys() & given.get("set", {}).keys():  # GAME.KEY would win over the flag's plain KEY
                del scope[key]
    merged = (_merged(shared, _lower(run), given, {"folder": Path(suite).parent}) for run in runs)
    return [validated(Order, values, f"key in {suite}") for values in merged]


def command(given: Mapping[str, Any]) -> str:
    """The command line that asks for the same, from flags without their dashes."""
    words = ["coopbench", "run"]
    for key, value in given.items():
        flag = {"games": [], "players": ["-p"], "seats": ["--seat"]}.get(key, [f"--{key}"])
        if isinstance(value, Mapping):
            value = [f"{name}={_typed(setting)}" for name, setting in value.items()]
        for each in value if isinstance(value, list | tuple) else [] if value is None else [value]:
            words += [*flag, str(each)]
    return shlex.join(words)


def _typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _lower(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            under = merged.get(key)
            merged[key] = _merged(under, value) if isinstance(under, dict) and isinstance(value, dict) else value
    return merged
