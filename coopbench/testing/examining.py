"""The whole of `check`: the contract first, and then what the game's score is worth."""

from collections.abc import Mapping
from typing import Any

from ..contracts.game import Game
from ..errors import log
from ..plan.dealer import Dealer
from ..registry import Registry, registry_for_play
from . import cheats
from .checks import all_faults
from .routines import worth_of_adapting


def examine(
    game: str | Game, settings: Mapping[str, Any], record: bool, registry: Registry | None = None
) -> tuple[list[str], str | None]:
    """A game's faults and, if it has none, what adapting is worth in it. Cheats that work are logged as warnings."""
    registry = registry_for_play(registry)
    found = registry.games[game] if isinstance(game, str) else game
    dealer = Dealer.typed(found, settings, seed=0)
    problems = all_faults(dealer, registry, record)
    if problems:
        return problems, None
    if not (found.bots or found.stand_in):
        return [], (
            "No legal move was played, since it has no bots. So only its dealing, first prompts and forfeits were "
            "checked, and its cost cannot be estimated. Give it a stand_in that makes legal moves."
        )
    if found.partners or not found.bots:
        return [], "No cheat was tried, since that needs a panel of bots. Try some yourself, as players with the panel."
    try:
        worth = worth_of_adapting(dealer)
        for warning in filter(None, [*cheats.warnings(dealer), worth.warning]):
            log.warning("%s: %s", found.name, warning)
    except Exception as error:
        log.warning("%s: cheats could not be tried, since the game raised %r", found.name, error)
        return [], None
    return [], worth.remark
