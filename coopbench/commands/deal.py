"""`deal`: episodes to step by hand, as a training loop does."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

from ..contracts.game import Game
from ..errors import UsageError, unknown
from ..format.identity import SELF, PlayerIdentity, Split, bot_identity
from ..plan.contests import contest_for, panel_problem
from ..plan.dealer import Dealer
from ..plan.players import PANEL
from ..plan.seating import seatings
from ..play.dealt import Deal, Dealt
from ..play.episode import Episode
from ..registry import Registry


def deal(
    game: str | Game,
    episodes: int | Iterable[int] = 1,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    player: str = "policy",
    partners: str | Sequence[str] = SELF,
    role: str | None = None,
    split: Split = "test",
    registry: Registry | None = None,
) -> Iterator[Episode]:
    """Deal episodes to step yourself. `save` makes a run folder of them.

    Args:
        game: `NAME`, `NAME@VERSION` or a game.
        episodes: How many for each team, or the instances' numbers. All teams get one instance before the next.
        seed: Fixes the instances.
        settings: The game's settings, by name.
        player: Your name in the records.
        partners: `self`, `panel` or bots such as `bot/anchor-a`. The teams are those of `run`, and bots move by
            themselves.
        role: The one role that you take beside a bot. By default, each in turn.
        split: `test` has the instances that `run` uses. `train` has others, which no run uses, whatever its seed.
        registry: The games and other parts. By default, those of the installed plugins.
    """
    if split not in get_args(Split):
        raise unknown("split", split, get_args(Split))
    registry = registry or Registry()
    dealer = Dealer.typed(registry.games[game] if isinstance(game, str) else game, settings or {}, seed, split)
    _, reject = dealer.validator(registry) or (None, None)
    deals = _deals(dealer, player, [partners] if isinstance(partners, str) else partners, role)
    # numpy's integers print otherwise than Python's, and so would seed other instances.
    indices = map(operator.index, episodes) if isinstance(episodes, Iterable) else range(episodes)
    return (Dealt(each, index, reject) for index in indices for each in deals)


def _deals(dealer: Dealer, player: str, asked: Sequence[str], role: str | None) -> list[Deal]:
    roles = dealer.protocol.roles
    partners = _partners(dealer, asked)
    if player in partners and player != SELF:
        raise UsageError(f"{player} is a partner's name; give the player another")
    contest = contest_for(dealer, [player], partners, role)
    teams: dict[tuple[str, ...], None] = {}
    for partner in partners:
        for _, team in seatings(roles, player, player if partner == SELF else partner, role, dealer.seatings):
            teams[team] = None
    identities = {name: bot_identity(name) for name in partners}
    identities[player] = PlayerIdentity(name=player, kind="model", model=player)
    return [Deal(dealer, [identities[name] for name in team], contest) for team in teams]


def _partners(dealer: Dealer, asked: Sequence[str]) -> list[str]:
    game = dealer.game
    panel, known = [f"bot/{name}" for name in game.panel], [SELF, *(f"bot/{name}" for name in game.bots)]
    partners: list[str] = []
    for who in asked or [SELF]:
        if who == PANEL and panel:
            partners += panel
        elif who in known:
            partners.append(who)
        else:
            raise unknown(f"{game.name} partner", who, [PANEL, *known] if panel else known)
    problem = panel_problem(dealer, partners)
    if problem:
        raise UsageError(f"the panel of {game.name} cannot play these settings: {problem}")
    return list(dict.fromkeys(partners))
