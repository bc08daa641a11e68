"""What a user asks for, on the command line, in a call or in a suite file; and each game's share of `--set`."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from ..api_keys import HIDDEN, without_private_paths
from ..contracts.game import Game, Prompted
from ..errors import unknown, validated
from ..format.identity import Split
from ..frozen import Frozen

MOST_EPISODES = 1_000_000
_HEADER = re.compile(r"(\bextra\.(?:extra_)?headers[^=,]*=)[^,]*")
_FLAGS = {"games": [], "players": ["-p"], "seats": ["--seat"], "panel_model": ["--panel-model"]}
"""The keys whose flag is not `--KEY`."""

LONGEST_FILE_NAME = 255


def as_names(value: Any) -> Any:
    """A list, from one name or several."""
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return value  # pydantic says what is wrong with it
    return [name.strip() if isinstance(name, str) else name for name in names]


Names = Annotated[tuple[str, ...], BeforeValidator(as_names)]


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
    panel: dict[str, Prompted] = {}
    """Models as the panel. They take the place of a game's bots, and change or add to its own models."""
    panel_model: str | None = None
    """The model that plays all of those, whatever they say."""
    controls: bool = False
    """Whether each instance with the panel is also played with a briefing, for Told."""
    split: ClassVar[Split] = "test"
    folder: Path = Field(default=Path(), exclude=True)
    """Where the files that the settings name are looked for first."""


class TrainingOrder(Order):
    """The same on the instances for training, which no flag or suite can ask for."""

    split: ClassVar[Split] = "train"


def order_of(given: Mapping[str, Any], split: Split = "test") -> Order:
    """The order that flags or arguments give, by the keys of a suite file."""
    return validated(TrainingOrder if split == "train" else Order, without_unset(given), "argument")


def command(given: Mapping[str, Any], verb: str = "run") -> str:
    """The command line that asks for the same, from flags without their dashes. It is stored, so it has no key."""
    words = ["coopbench", verb]
    for key, value in given.items():
        for argument in _arguments(value):
            words += [*_FLAGS.get(key, [f"--{key}"]), argument]
    return shlex.join(_HEADER.sub(rf"\1{HIDDEN}", without_private_paths(word)) for word in words)


def _arguments(value: object) -> list[str]:
    """What follows each use of a flag."""
    if value is None:
        return []
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_arguments(setting))}" for name, setting in value.items()]
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return [str(value)]


def without_unset(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value or value == 0}


def settings_by_game(games: Sequence[Game], order: Order) -> list[dict[str, Any]]:
    """Each game's share of an order's settings. Raises `UsageError` for a key that none of them has."""
    given = _flattened(order.settings, games)
    fields = [_fields_by_key(game) for game in games]
    known = {key for own in fields for key in own}
    for key in given:
        if key not in known:
            raise unknown("setting", key, [each for each in known if ("." in each) == ("." in key)])
    return [{field: _located(given[key], order.folder) for key, field in own.items() if key in given} for own in fields]


def _flattened(settings: dict[str, Any], games: Sequence[Game]) -> dict[str, Any]:
    """A suite's `[set.GAME]` tables, as GAME.KEY."""
    names = {game.name for game in games}
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if key in names and isinstance(value, dict):
            flat |= {f"{key}.{field}": each for field, each in value.items()}
        else:
            flat[key] = value
    return flat


def _fields_by_key(game: Game) -> dict[str, str]:
    """GAME.KEY comes after KEY, and so wins."""
    fields = game.settings.model_fields
    return {field: field for field in fields} | {f"{game.name}.{field}": field for field in fields}


def _located(value: Any, folder: Path) -> Any:
    """A value that names a file beside the suite becomes that file's path."""
    could_be_file = isinstance(value, str) and "." in value and len(value) < LONGEST_FILE_NAME
    return str(folder / value) if could_be_file and (folder / value).is_file() else value
