"""`play_game`: one episode for the person at this terminal."""

from collections import Counter
from collections.abc import Mapping
from itertools import count
from typing import Any

from ..files.text import Location
from ..format.manifest import TeamKey
from ..plan.order import order_of
from ..plan.plan import Plan
from ..plan.planning import Planner, make_plan
from ..plan.players import PERSON, Connector
from ..play.limits import Limits
from ..records.writer import Writer
from ..registry import Registry, registry_for_play
from ..running.destination import destination, opened
from ..running.playing import play_plan
from ..running.summary import Run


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
    whole = make_plan([order], connector, add=Planner.add_empty_teams)
    plan = whole.only([])
    path = destination(plan, out)
    plan.require_keys()
    with opened(plan, path) as (plan, writer):
        team, index = _next_episode(whole, writer)
        return play_plan(plan.only([(team, (index,))]), writer, Limits())


def _next_episode(plan: Plan, writer: Writer) -> tuple[TeamKey, int]:
    """The first instance that is unseen, or unfinished with one of the plan's teams; and the team to play it."""
    (protocol,) = plan.dealers
    seen = {
        index: team
        for team in writer.manifest.teams
        if team.protocol == protocol and PERSON in team.players
        for index in team.indices
    }
    for index in sorted(seen):
        team = seen[index]
        if team.key in plan.teams and writer.manifest.episode_id(team, index) not in writer.before.finished:
            return team.key, index
    unseen = next(index for index in count() if index not in seen)
    played = Counter(team.key for team in seen.values())
    return min((key for key in plan.teams if plan.deals(unseen, key[1])), key=played.__getitem__), unseen
