"""Suite files, and the suites that ship with coopbench."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import UsageError, unknown, validated
from ..files import Location, read_text, shipped
from ..format.manifest import Edition
from ..models.agents import PYTHON
from .order import Order, as_names, without_unset
from .planner import Planner
from .players import Connector

DEEPEST = 20
Toml = dict[str, Any]


def shipped_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("suites").glob("*.toml"))}


def suite_orders(suite: Location, given: Mapping[str, Any]) -> list[Order]:
    """An order for each run of a file, or of a shipped suite of that name.

    A run overrides the top level, and what was `given` overrides both. But in a shipped suite, games choose runs.
    """
    path, given = Path(suite), without_unset(given)
    is_name = _is_name(suite)
    if is_name:
        if str(suite).lower() not in shipped_suites():
            raise unknown("suite", str(suite), shipped_suites())
        path = shipped_suites()[str(suite).lower()]
    shared, runs = _read(path)
    shared.pop("edition", None)
    if is_name and "games" in given:
        runs = _runs_of(as_names(given.pop("games")), shared, runs, str(suite))
    for table in (shared, *runs):
        _require_no_code(table, path)
        _drop_scoped_settings(table, given.get("set", {}))
    merged = [_merged(shared, run, given, {"folder": path.parent}) for run in runs]
    return [validated(Order, values, f"key in {path}") for values in merged]


def edition_of(suite: Location | None, seed: int | None, connector: Connector) -> Edition | None:
    """What a shipped suite that has editions plays, as it stands. A board that has just that is a run of it."""
    name = str(suite).lower()
    number = _read(shipped_suites()[name])[0].get("edition") if suite and _is_name(suite) else None
    if number is None:
        return None
    planner, orders = Planner(connector, None, ()), suite_orders(name, {"seed": seed})
    instances = {}
    for order in orders:
        for dealer in planner.add_dealers(order):
            contest, _ = planner.add_contest(dealer, order)
            instances[contest.protocol] = contest.lanes * (order.episodes or 0)
    return Edition(title=f"{name}, edition {number}", instances=instances)


def _is_name(suite: Location) -> bool:
    return not Path(suite).is_file() and Path(suite).stem == str(suite)


def _runs_of(games: list[str], shared: Mapping[str, Any], runs: list[Toml], suite: str) -> list[Toml]:
    """Each run of a shipped suite has one game. But the controls are for any game, at its own number of instances."""
    names = [as_names(_merged(shared, run)["games"])[0].partition("@")[0] for run in runs]
    wanted = dict.fromkeys(game.lower() for game in games)
    others = [game for game in wanted if game not in names]
    if others and not shared.get("controls"):
        raise unknown(f"game of {suite}", others[0], set(names))
    return [run for name, run in zip(names, runs, strict=True) if name in wanted] + [{"games": each} for each in others]


def _read(suite: Path) -> tuple[Toml, list[Toml]]:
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
    panel = table.get("panel")
    models = [each.get("model") for each in panel.values() if isinstance(each, dict)] if isinstance(panel, dict) else []
    for given in (*(table.get(key, []) for key in ("players", "with", "seats", "panel_model")), models):
        names = as_names(given)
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
