"""`serve`: from a researcher's choices to a running study."""

import asyncio
import socket
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError, require_extra
from ..files.text import Location, read_text
from ..format.identity import SELF
from ..format.manifest import Contest, Manifest
from ..plan.dealer import Dealer
from ..plan.order import Order, order_of
from ..plan.plan import Plan
from ..plan.players import EACH_OTHER, PERSON, Connector
from ..play.limits import CONCURRENCY, Limits
from ..play.runner import Runner
from ..records.writer import Writer, writing
from ..registry import Registry, registry_for_play
from ..study.study import Design, Seating, Study
from ..threads import run_blocking
from .choosing_folder import plan_and_folder
from .identifying import checked_origins
from .spending import budget_for

MOST_PARTICIPANTS = MOST_INSTANCES = 10_000


def serve(
    game: str,
    *,
    partners: str | Sequence[str] = (),
    seats: Sequence[str] = (),
    role: str | None = None,
    episodes: int = 1,
    instances: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    participants: int = 200,
    consent: Location | None = None,
    completion_code: str | None = None,
    hide_partner: bool = False,
    patience: float = 180,
    max_cost: float | None = None,
    concurrency: int = CONCURRENCY,
    host: str = "127.0.0.1",
    port: int = 8400,
    out: Location | None = None,
    registry: Registry | None = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve a study until Ctrl-C, going on from whatever its folder holds.

    Args:
        partners: `panel` (the default), models and bots, which each participant meets in turn; or `human` alone.
        seats: Exactly one team, in which each `human` is a participant.
        episodes: How many each participant plays.
        instances: How many instances the participants are spread over. By default, the game's episodes.
        participants: The most who may join.
        consent: A file with the text that they must accept.
        completion_code: Shown to each who finishes.
        hide_partner: Do not tell them whom they play with.
        patience: Seconds for a move, when other people wait for it.
        host: The address to listen on.
        port: 0 takes a free one.
        ready: Called with the link, once the server listens.

    The other arguments are as for `run`.
    """
    require_extra("web", "starlette", "uvicorn")
    if not 1 <= participants <= MOST_PARTICIPANTS:
        raise UsageError(f"--participants must be from 1 to {MOST_PARTICIPANTS:,}")
    if not episodes <= (instances or episodes) <= MOST_INSTANCES:
        raise UsageError(f"--instances must be from --episodes to {MOST_INSTANCES:,}")
    if not patience > 0:
        raise UsageError("--patience must be above 0")
    connector = Connector(registry_for_play(registry))
    given: dict[str, Any] = {"games": game, "with": partners, "seats": seats, "role": role, "episodes": episodes}
    order = order_of(given | {"seed": seed, "set": settings})

    def planner(held: Manifest) -> Plan:
        plan = Plan(connector, held)
        (dealer,) = plan.add_dealers(order)
        plan.add_players([PERSON], dealer.game, order)
        return plan

    plan, path = plan_and_folder(planner, out)
    (dealer,) = plan.dealers.values()
    design = Design(
        dealer=dealer,
        seatings=_seatings(plan, dealer, order),
        episodes=episodes,
        instances=instances or max(episodes, dealer.game.episodes),
        participants=participants,
        patience=patience,
        consent=None if consent is None else read_text(Path(consent)).strip(),
        completion_code=completion_code,
        hide_partner=hide_partner,
    )
    plan.connect_validators()
    plan.require_keys()
    limits = Limits.for_plan(plan, concurrency, max_cost)
    with _listener(host, port) as listener, writing(path) as writer:
        address = f"[{host}]" if ":" in host else host
        link = f"http://{address}:{listener.getsockname()[1]}/"
        writer.folder.study()  # damage there is refused before anything is written
        writer.adopt(plan, checked_origins(plan, writer.manifest))
        runner = Runner(plan, writer, limits.concurrency, budget_for(plan, writer, limits))
        run_blocking(_serve(design, plan, runner, writer, listener, lambda: ready(link)))


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None


def _seatings(plan: Plan, dealer: Dealer, order: Order) -> list[Seating]:
    """The ways to fill the seats. It also asks for the boards: of people, and of their partners with people."""
    game, roles, protocol = dealer.game, dealer.protocol.roles, dealer.protocol.id
    if order.seats and (order.partners or order.role):
        raise UsageError("--seat names a whole team, so it goes without --with and --role")
    if order.partners == (PERSON,) or set(order.seats) == {PERSON}:
        plan.contests.append(Contest(protocol=protocol, players=(PERSON,), partners=(PERSON,)))
        teams = [order.seats or (PERSON,) * len(roles)]
    elif order.seats:
        teams = [tuple(plan.add_players(order.seats, game, order))]
    elif {PERSON, SELF, EACH_OTHER} & set(order.partners):
        raise UsageError("--with is panel, models and bots, or else human alone; to mix people with models, use --seat")
    else:
        contest = plan.add_contest(dealer, order.model_copy(update={"players": (PERSON,)}))
        teams = plan.teams_of(contest)
        others = [role for role in dict.fromkeys(roles) if role != order.role]
        role = others[0] if order.role and len(others) == 1 else None
        other_seats = None
        if contest.seatings:
            other_seats = tuple(
                tuple(seat for seat in range(len(roles)) if seat not in held) for held in contest.seatings
            )
        plan.contests.append(
            Contest(protocol=protocol, players=contest.partners, partners=(PERSON,), role=role, seatings=other_seats)
        )
    if len(teams[0]) != len(roles) or plan.people([name for team in teams for name in team]) != [PERSON]:
        raise UsageError(f"{game.name} has {len(roles)} seats; give --seat for each, and write people as plain `human`")
    return [tuple(None if name == PERSON else name for name in team) for team in teams]


async def _serve(
    design: Design, plan: Plan, runner: Runner, writer: Writer, listener: socket.socket, ready: Callable[[], None]
) -> None:
    import uvicorn

    from ..study.web import Site

    try:
        async with asyncio.TaskGroup() as tasks:
            site = Site(Study(design, plan, runner, writer, tasks))
            config = uvicorn.Config(
                site.app,
                log_level="error",
                access_log=False,
                lifespan="off",
                ws="none",
                limit_concurrency=4000,
                timeout_graceful_shutdown=2,
            )
            server = uvicorn.Server(config)
            serving = asyncio.create_task(server.serve([listener]))
            ready()
            try:
                await asyncio.shield(serving)
            finally:
                server.should_exit = True
                site.close()
                await serving
    except* (OSError, UsageError) as errors:
        raise errors.exceptions[0] from None
    finally:
        await runner.close()
