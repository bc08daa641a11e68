"""`deal`: episodes to step by hand, as a training loop does."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

from ..contracts.game import Game
from ..errors import UsageError, unknown
from ..format.identity import SELF, PlayerIdentity, Split
from ..plan.order import order_of
from ..plan.plan import Job
from ..plan.planning import Planner, make_plan
from ..plan.players import Connector, checked_name
from ..play.dealt import Dealt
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
        episodes: How many instances, or their numbers. Each is dealt to all its teams before the next.
        seed: Fixes the instances.
        settings: The game's settings, by name.
        player: Your name in the records.
        partners: `self`, `panel` or bots such as `bot/anchor-a`. The teams are those of `run`, and bots move by
            themselves.
        role: The one role that you take beside a bot. By default, each in turn.
        split: `test` has the instances and partners that `run` uses. `train` has others, whatever the seed.
        registry: The games and other parts. By default, those of the installed plugins.
    """
    if split not in get_args(Split):
        raise unknown("split", split, get_args(Split))
    connector = Connector(registry or Registry())
    caller = connector.spec_for(PlayerIdentity(name=checked_name(player), kind="model", model=player))
    name, games = (game, []) if isinstance(game, str) else (game.name, [game])
    given = {"games": name, "players": caller, "with": connector.specs(partners) or SELF, "role": role}
    # numpy's integers print otherwise than Python's, and so would seed other instances.
    order = order_of(given | {"seed": operator.index(seed), "set": settings}, split)
    plan = make_plan([order], connector, games=games, add=Planner.add_empty_teams)
    for other, planned in plan.players.items():
        if planned.connection:
            raise UsageError(f"deal makes no calls, so {other} cannot be a partner; use bots, or play its seats too")
    indices = map(operator.index, episodes) if isinstance(episodes, Iterable) else range(episodes)
    (dealer,) = plan.dealers.values()
    teams = {team: plan.identities(team) for _, team in plan.teams}
    jobs = (Job(dealer, index, teams[team]) for index in indices for team in teams if plan.deals(index, team))
    return (Dealt(plan, job) for job in jobs)
