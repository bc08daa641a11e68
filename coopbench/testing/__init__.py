"""The conformance test for games: `coopbench check`, and the same for pytest."""

from collections.abc import Mapping
from typing import Any

from ..contracts.game import Game
from ..errors import log
from ..format.identity import names_game
from ..plan.dealer import Dealer
from ..registry import Registry, registry_for_play
from . import cheats
from .checks import all_faults

__all__ = ["check", "faults"]


def faults(
    game: str | Game,
    *,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    registry: Registry | None = None,
) -> list[str]:
    """What is wrong with a game, each with what to mend. `record` writes a golden transcript that is missing.

    A score that can be earned without cooperating is no fault, but is logged as a warning.
    """
    registry = registry_for_play(registry)
    found = registry.games[game] if isinstance(game, str) else game
    dealer = Dealer.typed(found, settings or {}, seed=0)
    metrics = [metric for metric in registry.metrics if metric.game and names_game(metric.game, dealer.protocol)]
    problems = all_faults(dealer, metrics, record)
    if not problems:
        try:
            for warning in cheats.warnings(dealer):
                log.warning("%s: %s", found.name, warning)
        except Exception as error:
            log.warning("%s: cheats could not be tried, since the game raised %r", found.name, error)
    return problems


def check(game: str | Game, *, settings: Mapping[str, Any] | None = None, registry: Registry | None = None) -> None:
    """Fail a test if the game has `faults`."""
    __tracebackhide__ = True
    if found := faults(game, settings=settings, registry=registry):
        raise AssertionError("\n".join(found))
