"""What `run` and `deal` must agree on, for their episodes to share a board."""

from collections.abc import Collection, Sequence

from ..errors import unknown
from ..format.manifest import Contest
from .dealer import Dealer


def contest_for(dealer: Dealer, players: Sequence[str], partners: Collection[str], role: str | None) -> Contest:
    """The board of these players with those partners. Raises `UsageError` for a role that the game lacks."""
    roles = set(dealer.protocol.roles)
    if role and role not in roles:
        raise unknown(f"{dealer.game.name} role", role, roles)
    return Contest(
        protocol=dealer.protocol.id,
        players=tuple(dict.fromkeys(players)),
        partners=tuple(sorted(set(partners))),
        role=role if len(roles) > 1 else None,
        seatings=dealer.seatings,
    )


def panel_problem(dealer: Dealer, models: Collection[str]) -> str | None:
    """Why the anchors among these players cannot play, if there are any and they cannot."""
    game = dealer.game
    if game.panel_problem and any(f"bot/{name}" in models for name in game.panel):
        return game.panel_problem(dealer.settings)
    return None
