"""What a user asks for, on the command line, in a call or in a suite file."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from ..contracts.population import Prompted
from ..errors import validated
from ..format.identity import Split
from ..frozen import Frozen
from ..keys import HIDDEN, without_private_paths

MOST_EPISODES = 1_000_000
_HEADER = re.compile(r"(\bextra\.(?:extra_)?headers[^=,]*=)[^,]*")
_FLAGS = {"games": [], "players": ["-p"], "seats": ["--seat"], "panel_model": ["--panel-model"]}
"""The keys whose flag is not `--KEY`."""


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
    """Only what the user gave."""
    return {key: value for key, value in given.items() if value or value == 0}
