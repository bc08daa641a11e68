"""`play_game`: one episode for the person at this terminal."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from ..files.text import Location
from ..format.manifest import Manifest
from ..plan.dealer import Dealer
from ..plan.order import order_of
from ..plan.plan import Plan
from ..plan.players import PERSON, Connector
from ..play.limits import Limits
from ..records.continuing import keep_identities
from ..records.writer import Writer, writing
from ..registry import Registry, registry_for_play
from .choosing_folder import plan_and_folder
from .playing import play_plan
from .summary import Run


def play_game(
    game: str,
    partner: str,
    *,
    role: str | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: Location | None = None,
    registry: Registry | None = None,
) -> Run:
    """Play one episode in the terminal: your unfinished one, or else the next instance that you have not seen.

    `partner` is a player or `panel`. The other arguments are as for `run`.
    """
    connector = Connector(registry_for_play(registry))
    order = order_of({"games": game, "players": PERSON, "with": partner, "role": role, "seed": seed, "set": settings})

    def planner(held: Manifest) -> Plan:
        plan = Plan(connector, held)
        plan.add_contest(plan.add_dealers(order)[0], order)
        return plan

    plan, path = plan_and_folder(planner, out)
    plan.connect_validators()
    plan.require_keys()
    (dealer,) = plan.dealers.values()
    with writing(path) as writer:
        keep_identities(plan, writer.before)
        team, index = _next_episode(dealer, plan.teams_of(plan.contests[0]), writer)
        plan.add_team(dealer, team, (index,))
        return play_plan(plan, writer, Limits())


def _next_episode(dealer: Dealer, teams: list[tuple[str, ...]], writer: Writer) -> tuple[tuple[str, ...], int]:
    """The first instance that is unseen, or unfinished with one of these teams; and the team to play it."""
    seen = {
        index: team
        for team in writer.manifest.teams
        if team.protocol == dealer.protocol.id and PERSON in team.players
        for index in team.indices
    }
    for index in sorted(seen):
        team = seen[index]
        if team.players in teams and writer.manifest.episode_id(team, index) not in writer.before.finished:
            return team.players, index
    unseen = next(index for index in count() if index not in seen)
    return teams[unseen % len(teams)], unseen
