"""Models as a panel: which they are, from the game, the suite and the flags."""

from difflib import get_close_matches

from ..contracts.game import Game
from ..contracts.population import Prompted
from ..errors import UsageError, unknown
from ..format.identity import DRAWN
from .order import Order


def prompted_panel(game: Game, order: Order) -> dict[str, Prompted]:
    """By their names as players. There are none where the panel is the game's bots."""
    for name in order.panel.keys() - game.partners.keys():
        if get_close_matches(name, game.partners, cutoff=0.8):
            raise unknown(f"partner of {game.name}", name, game.partners)
    chosen = {**game.partners, **order.panel}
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
