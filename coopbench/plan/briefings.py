"""What a player is told of its partner under the control Told. docs/explain.md gives the reasons."""

from collections.abc import Sequence

from ..contracts.asking import Briefing
from ..format.identity import PlayerIdentity
from .dealer import Dealer
from .partners import drawn_habits, is_of_panel, kind_in


def can_be_told(dealer: Dealer, is_prompted: bool = False) -> bool:
    """Whether there is anything to tell: the habits of drawn partners, or the game's `secrets`."""
    game = dealer.game
    kinds = game.population.kinds if game.population and not is_prompted else ()
    describe_themselves = kinds and all(drawn_habits(dealer, 0, kind).describe() for kind in kinds)
    return bool(describe_themselves or (game.secrets and (kinds or is_prompted)))


def briefing_for(dealer: Dealer, index: int, team: Sequence[PlayerIdentity]) -> Briefing | None:
    """What a team's player is told on one instance, if the dealer is that of Told."""
    if dealer.protocol.control != "told":
        return None
    kind, secrets = kind_in(team), dealer.game.secrets
    habits = drawn_habits(dealer, index, kind) if kind else None
    described = habits and habits.describe()
    parts = [f"Before you play, here is how your partner plays. {described}"] if described else []
    if secrets:
        own_seat = next(seat for seat, player in enumerate(team) if not is_of_panel(player))
        parts.append(secrets(dealer.instance(index), own_seat))
    return Briefing("\n".join([*parts, "Now to the game."]), habits)
