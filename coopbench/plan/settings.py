"""Sharing `--set` among games: KEY is for every game that has it, and GAME.KEY for one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..contracts.game import Game
from ..errors import unknown
from .order import Order

LONGEST_FILE_NAME = 255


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
