"""`run`: from games, players and settings to a run folder. `play_game` is one episode of that, at this terminal."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from ..contracts.player import Player
from ..files import Location
from ..format.manifest import TeamKey
from ..plan.order import Order, command, order_of
from ..plan.plan import Plan
from ..plan.planner import Planner, add_recorded, make_plan
from ..plan.players import PERSON, Connector, Who
from ..plan.suites import edition_of, suite_orders
from ..registry import Registry, registry_for_play
from ..running.destination import destination, destination_of_run, fitted, opened
from ..running.playing import CONCURRENCY, Limits, Run, dry_summary, play_plan
from ..store.folder import Folder
from ..store.progress import Progress
from ..store.writer import Writer


def run(
    games: str | Sequence[str] = (),
    *,
    players: Who | Sequence[Who] = (),
    partners: Who | Sequence[Who] = (),
    panel_model: Who | None = None,
    seats: Sequence[Who] = (),
    role: str | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    suite: Location | None = None,
    recorded: Location | None = None,
    concurrency: int = CONCURRENCY,
    max_cost: float | None = None,
    executor: str | None = None,
    dry_run: bool = False,
    out: Location | None = None,
    registry: Registry | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Play games into a run folder, going on from whatever it holds.

    Bad input raises `UsageError` before any paid call. A provider's faults raise nothing: see `Run.unfinished`.

    Args:
        games: `NAME` or `NAME@VERSION`. By default, every game.
        players: Who is ranked, each as `BACKEND/MODEL[,key=value...]`, or as a function, a class or an `Agent`.
            By default, the bots.
        partners: `panel` (the default), `each-other`, `self` or players.
        panel_model: Who plays the panel, where that is models with prompts.
        seats: Exactly one team, in place of `players` and `partners`.
        role: The one role that the players take. By default, each in turn.
        episodes: How many instances. By default, the game's own number.
        seed: Fixes the instances. By default, 0.
        settings: By `KEY`, for every game that has it, or by `GAME.KEY`.
        suite: `standard` or another that ships with coopbench, or a TOML file of these same choices. The arguments
            override it.
        recorded: A run folder whose people are the partners; or, with `self`, whose people's deals are played anew.
        concurrency: The most model calls in flight.
        max_cost: US dollars for all of the folder's calls, earlier ones included.
        executor: Where the models run, such as `ray/ADDRESS`.
        dry_run: Only plan and estimate. Nothing is called or written, and no key is needed.
        out: The folder. By default, one in `runs/` that is named for the protocols.
        registry: The games and other parts. By default, those of the installed plugins.
        progress: Called with the numbers of episodes done and planned.
    """
    connector = Connector(registry_for_play(registry))
    given: dict[str, Any] = {"games": games}
    given |= {"players": connector.specs(players), "with": connector.specs(partners), "seats": connector.specs(seats)}
    given |= {"panel_model": connector.specs(panel_model or ())}
    given |= {"role": role, "episodes": episodes, "seed": seed, "set": settings}
    flags = given | {"suite": suite, "recorded": recorded, "max-cost": max_cost}
    typed = None if connector.has_given_agents else command(flags)
    orders = [order_of(given)] if suite is None else suite_orders(suite, given)
    add: Callable[[Planner, Order], None] = Planner.add
    if recorded is not None:
        add = partial(add_recorded, Folder(recorded).manifest(), list(Folder(recorded).records()))
    plan = make_plan(orders, connector, command=typed, add=add)
    if edition := edition_of(suite, seed, connector):
        plan.editions.append(edition)
    path = destination_of_run(plan, out)
    limits = Limits.for_plan(plan, concurrency, max_cost)
    if dry_run:
        before = Progress(Folder(path))
        return dry_summary(fitted(plan, before), path, before)
    plan.require_keys()
    with opened(plan, path) as (plan, writer):
        return play_plan(plan, writer, limits, _placed(plan, executor), progress)


def _placed(plan: Plan, executor: str | None) -> dict[str, Player]:
    if executor is None:
        return {}
    kind, _, address = executor.partition("/")
    models = {
        name: (player.backend, player.connect)
        for name, player in plan.players.items()
        if player.backend and player.connect and player.identity.kind == "model" and player.makes_calls
    }
    return dict(zip(models, plan.registry.executors[kind].place(address, list(models.values())), strict=True))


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
