"""Models as a panel: which they are, from the game, the suite and the flags."""

from ..contracts.game import Game
from ..contracts.population import Prompted
from ..errors import UsageError
from ..format.identity import DRAWN
from .order import Order


def prompted_panel(game: Game, order: Order) -> dict[str, Prompted]:
    """By their names as players. There are none where the panel is the game's bots."""
    chosen = order.panel or game.partners
    if order.panel_model and not chosen:
        raise UsageError(f"the panel of {game.name} is bots, so it takes no --panel-model; name a model with --with")
    panel = {}
    for name, partner in chosen.items():
        own = game.partners.get(name, Prompted())
        model = order.panel_model or partner.model or own.model
        if model is None:
            raise UsageError(f"no model plays {DRAWN}{name} of {game.name}; name one with --panel-model")
        panel[DRAWN + name] = Prompted(model=model, system=own.system if partner.system is None else partner.system)
    return panel
