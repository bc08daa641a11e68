"""The conformance test for games: `coopbench check`, and the same for pytest."""

from collections.abc import Mapping
from typing import Any

from .checks.game import examine
from .contracts.game import Game
from .errors import log
from .registry import Registry

__all__ = ["check", "faults"]


def faults(
    game: str | Game,
    *,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    registry: Registry | None = None,
) -> list[str]:
    """What is wrong with a game, each with what to mend. `record` writes a golden transcript that is missing.

    A score that can be earned without cooperating is no fault, but is logged as a warning. What adapting is worth is
    logged as information.
    """
    problems, remark = examine(game, settings or {}, record, registry)
    if remark:
        log.info("%s", remark)
    return problems


def check(game: str | Game, *, settings: Mapping[str, Any] | None = None, registry: Registry | None = None) -> None:
    """Fail a test if the game has `faults`."""
    __tracebackhide__ = True
    if found := faults(game, settings=settings, registry=registry):
        raise AssertionError("\n".join(found))
