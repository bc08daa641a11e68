"""`run`: from games, players and settings to a run folder."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ..contracts.player import Player
from ..files.text import Location
from ..plan.order import Order, command, order_of
from ..plan.plan import Plan
from ..plan.planning import Planner, make_plan
from ..plan.players import Connector, Who
from ..plan.recorded import add_recorded
from ..plan.suites import edition_of, suite_orders
from ..play.limits import CONCURRENCY, Limits
from ..records.folder import Folder
from ..records.progress import Progress
from ..registry import Registry, registry_for_play
from ..running.compatibility import fitted
from ..running.destination import destination_of_run, opened
from ..running.playing import play_plan
from ..running.summary import Run, dry_summary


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
    if suite is not None and (edition := edition_of(suite, seed, connector)):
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
        if player.backend and player.connect and player.identity.kind == "model" and not player.is_agent
    }
    return dict(zip(models, plan.registry.executors[kind].place(address, list(models.values())), strict=True))
