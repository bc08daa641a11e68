"""The conformance test for games: `coopbench check`, and the same for pytest."""

from collections.abc import Mapping
from typing import Any

from ..contracts.game import Game
from ..format.identity import names_game
from ..plan.dealer import Dealer
from ..registry import Registry, registry_for_play
from .checks import all_faults

__all__ = ["check", "faults"]


def faults(
    game: str | Game,
    *,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    registry: Registry | None = None,
) -> list[str]:
    """What is wrong with a game, each with what to mend. `record` writes a golden transcript that is missing."""
    registry = registry_for_play(registry)
    found = registry.games[game] if isinstance(game, str) else game
    dealer = Dealer.typed(found, settings or {}, seed=0)
    metrics = [metric for metric in registry.metrics if metric.game and names_game(metric.game, dealer.protocol)]
    return all_faults(dealer, metrics, record)


def check(game: str | Game, *, settings: Mapping[str, Any] | None = None, registry: Registry | None = None) -> None:
    """Fail a test if the game has `faults`."""
    __tracebackhide__ = True
    if found := faults(game, settings=settings, registry=registry):
        raise AssertionError("\n".join(found))
