"""`run`: from games, players and settings to a run folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..contracts.player import Player
from ..files.text import Location
from ..format.manifest import Manifest
from ..plan.order import command, order_of
from ..plan.plan import Plan
from ..plan.players import Connector, Who
from ..plan.recorded import add_recorded
from ..plan.suites import suite_orders
from ..play.estimate import Estimator
from ..play.limits import CONCURRENCY, Limits
from ..records.continuing import keep_identities
from ..records.extending import require_compatible
from ..records.folder import Folder
from ..records.progress import Progress
from ..records.writer import writing
from ..registry import Registry, registry_for_play
from .choosing_folder import plan_and_folder
from .playing import play_plan
from .summary import Run, count_by_team, summary


def run(
    games: str | Sequence[str] = (),
    *,
    players: Who | Sequence[Who] = (),
    partners: Who | Sequence[Who] = (),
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
        seats: Exactly one team, in place of `players` and `partners`.
        role: The one role that the players take. By default, each in turn.
        episodes: How many for each team. By default, the game's own number.
        seed: Fixes the instances. By default, 0.
        settings: By `KEY`, for every game that has it, or by `GAME.KEY`.
        suite: `standard` or another that ships with coopbench, or a TOML file of these same choices. The arguments
            override it.
        recorded: A run folder whose people are the partners.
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
    given |= {"role": role, "episodes": episodes, "seed": seed, "set": settings}
    flags = given | {"suite": suite, "recorded": recorded, "max-cost": max_cost}
    typed = None if connector.has_given_agents else command(flags)
    orders = [order_of(given)] if suite is None else suite_orders(suite, given)
    source = None if recorded is None else (Folder(recorded).manifest(), list(Folder(recorded).records()))

    def planner(held: Manifest) -> Plan:
        plan = Plan(connector, held, typed)
        for order in orders:
            if source:
                add_recorded(plan, order, *source)
            else:
                plan.add(order)
        return plan

    plan, path = plan_and_folder(planner, out)
    plan.connect_validators()
    limits = Limits.for_plan(plan, concurrency, max_cost)
    if dry_run:
        before = Progress(Folder(path))
        keep_identities(plan, before)
        require_compatible(before.manifest, plan)
        finished = before.finished | {record.id for record in plan.recorded.values()}
        planned = summary(plan, path, count_by_team(plan, finished), Estimator(plan, before.history))
        return replace(planned, spent=sum(before.costs.totals(plan.players, warn=False)))
    plan.require_keys()
    with writing(path) as writer:
        keep_identities(plan, writer.before)
        require_compatible(writer.manifest, plan)  # before an executor starts workers for it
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
