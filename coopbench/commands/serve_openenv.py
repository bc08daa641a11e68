"""`serve_openenv`: games for agents and trainers in other programs."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, get_args

from ..errors import UsageError, log, require_extra, unknown
from ..files.text import Location
from ..format.identity import CLIENT, DRAWN, PlayerIdentity, Split
from ..hosting.host import Host
from ..hosting.queues import Ranking, Training, unkept
from ..plan.order import Order, as_names, command, order_of
from ..plan.plan import Plan
from ..plan.planning import Planner, make_plan
from ..plan.players import Connector, Who, checked_name
from ..plan.suites import edition_of, suite_orders
from ..play.limits import CONCURRENCY, Limits
from ..play.runner import Runner
from ..records.manifests import extended, with_references, without_players
from ..records.writer import Writer
from ..registry import Registry, registry_for_play
from ..running.destination import destination, opened
from ..running.listening import link_to, listener, serve_until_cancelled
from ..running.served_models import checked_origins
from ..running.spending import budget_for
from ..threads import run_blocking

ANYONE = "any client"
PATIENCE = 900.0
HOST, PORT = "127.0.0.1", 8000


def serve_openenv(
    games: str | Sequence[str] = (),
    *,
    split: Split | None = None,
    players: str | Sequence[str] = (),
    partners: Who | Sequence[Who] = (),
    panel_model: Who | None = None,
    role: str | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    suite: Location | None = None,
    patience: float = PATIENCE,
    max_cost: float | None = None,
    concurrency: int = CONCURRENCY,
    host: str = HOST,
    port: int = PORT,
    out: Location | None = None,
    registry: Registry | None = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve games by OpenEnv's protocol until Ctrl-C.

    Args:
        split: `train` gives endless episodes, and keeps none. `test` plays each client's name through a run, into a
            folder. By default it is `train`, unless there is a `suite`.
        players: The only names that clients may be ranked under. By default, any.
        patience: Seconds after which a silent client's episode can go to another of its name.
        host: The address to listen on.
        port: 0 takes a free one.
        ready: Called with the address, once the server listens.

    The other arguments are as for `run`.
    """
    require_extra("openenv", "openenv")
    split, names = split or ("train" if suite is None else "test"), as_names(players)
    if split not in get_args(Split):
        raise unknown("split", split, get_args(Split))
    if split == "train" and (names or (episodes, suite, out) != (None, None, None)):
        raise UsageError("-p, --episodes, --suite and --out are for ranking clients, so they go with --split test")
    if not patience > 0:
        raise UsageError("--patience must be above 0")
    connector = Connector(registry_for_play(registry))
    given: dict[str, Any] = {"games": games, "with": connector.specs(partners), "role": role, "episodes": episodes}
    given |= {"panel_model": connector.specs(panel_model or ()), "seed": seed, "set": settings}
    flags = given | {"players": names, "split": split, "suite": suite}
    chosen = {"patience": (patience, PATIENCE), "host": (host, HOST), "port": (port, PORT)}
    flags |= {flag: value for flag, (value, default) in chosen.items() if value != default} | {"max-cost": max_cost}
    typed = None if connector.has_given_agents else command(flags, "openenv")
    orders = [order_of(given, split)] if suite is None else suite_orders(suite, given)
    edition = None if suite is None else edition_of(suite, seed, connector)

    def plan_for(name: str) -> Plan:
        add = Planner.add if split == "test" else Planner.add_empty_teams
        plan = make_plan(_with_client(orders, name, connector), connector, command=typed, add=add)
        plan.editions += filter(None, [edition])
        return plan

    for name in names:
        plan_for(name)
    plan = plan_for(ANYONE)
    plan.require_keys()
    limits = Limits.for_plan(plan, concurrency, max_cost)
    with listener(host, port) as listening, _prepared(plan, split, out) as (plan, writer):
        is_public = not ipaddress.ip_address(listening.getsockname()[0]).is_loopback
        queue = Ranking(plan_for, writer, names, is_public) if split == "test" else Training(plan, ANYONE)
        runner = Runner(plan, writer, limits.concurrency, budget_for(plan, writer, limits))
        hosting = partial(Host, queue, [each.protocol for each in plan.dealers.values()], runner, patience=patience)
        run_blocking(_serve(hosting, runner, listening, partial(ready, link_to(host, listening))))


def _with_client(orders: Sequence[Order], name: str, connector: Connector) -> list[Order]:
    if checked_name(name).strip().lower().startswith(("bot/", DRAWN)):
        raise UsageError(f"{name} could be taken for one of the game's own players; choose another name")
    if any(order.seats for order in orders):
        raise UsageError("a suite that seats whole teams has no seat for a client")
    spec = connector.spec_for(PlayerIdentity(name=name, kind="model", model=CLIENT + name))
    return [order.model_copy(update={"players": (spec,)}) for order in orders]


@contextmanager
def _prepared(plan: Plan, split: Split, out: Location | None) -> Iterator[tuple[Plan, Writer]]:
    """The references play now, so that no client waits for them."""
    with opened(plan, destination(plan, out)) if split == "test" else unkept(plan) as (plan, writer):
        # The stand-in for a client is planned only for as long as the references need its instances.
        writer.manifest = extended(writer.manifest, plan, checked_origins(plan, writer.manifest))
        if split == "test":
            writer.manifest = with_references(writer.manifest, plan)
            log.info("Episodes are saved in %s.", writer.folder.path)
        writer.manifest = without_players(writer.manifest, {ANYONE})
        writer.adopt(Plan(plan.registry))
        yield plan, writer


async def _serve(
    hosting: Callable[[asyncio.TaskGroup], Host], runner: Runner, listening: socket.socket, ready: Callable[[], None]
) -> None:
    from ..hosting.environment import LARGEST_BODY, application

    try:
        async with asyncio.TaskGroup() as tasks:
            host = hosting(tasks)
            # A client that writes a reply on its only thread cannot answer a ping.
            options: dict[str, Any] = {"interface": "asgi3", "ws_max_size": LARGEST_BODY, "ws_ping_timeout": None}
            await serve_until_cancelled(application(host), listening, runner, ready, host.close, **options)
    except* (OSError, UsageError) as errors:
        raise errors.exceptions[0] from None
    finally:
        await runner.close()
