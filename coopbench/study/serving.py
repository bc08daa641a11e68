"""`serve`: from a researcher's choices to a running study."""

import asyncio
import socket
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..contracts.errors import UsageError, require_extra
from ..contracts.files import read_text
from ..play.dealer import Dealer
from ..play.order import Order, orders
from ..play.plan import Plan
from ..play.runner import Runner
from ..play.teams import Contest
from ..play.threads import run_blocking
from ..records.folder import Location
from ..records.running import CONCURRENCY, checked_runner, default_folder
from ..records.writer import Writer
from ..registry import Registry
from .study import Design, Lineup, Study

PERSON = "human"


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
    """Serve a study until Ctrl-C. The arguments are the flags of `coopbench serve`; `ready` gets the link."""
    require_extra("web", "starlette", "uvicorn")
    if not (1 <= participants <= 10_000 and patience > 0 and episodes <= (instances or episodes) <= 10_000):
        raise UsageError(
            "--participants must be from 1 to 10,000, --instances from --episodes to 10,000, and --patience above 0"
        )
    plan = Plan(registry or Registry())
    plan.registry._warn()
    given = {
        "games": game,
        "with": partners,
        "seats": seats,
        "role": role,
        "episodes": episodes,
        "seed": seed,
        "set": settings,
    }
    (order,) = orders(given, None)
    (dealer,) = plan.dealers_for(order)
    design = Design(
        dealer=dealer,
        lineups=_lineups(plan, dealer, order),
        episodes=episodes,
        instances=instances or max(episodes, dealer.game.episodes),
        participants=participants,
        patience=patience,
        consent=None if consent is None else read_text(Path(consent)).strip(),
        completion_code=completion_code,
        hide_partner=hide_partner,
    )
    runner = checked_runner(plan, concurrency, max_cost)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None
    link = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    with listener, Writer(default_folder(plan) if out is None else out) as writer:
        run_blocking(_serve(design, plan, runner, writer, listener, lambda: ready(link)))


def _lineups(plan: Plan, dealer: Dealer, order: Order) -> list[Lineup]:
    """The ways to fill the seats. It also asks for the boards: of people, and of their partners with people."""
    game, roles, protocol = dealer.game, dealer.protocol.roles, dealer.protocol.id
    plan.enter([PERSON], game, order)
    if order.seats and (order.partners or order.role):
        raise UsageError("--seat names a whole team, so it goes without --with and --role")
    if order.partners == (PERSON,) or set(order.seats) == {PERSON}:
        plan.contests.append(Contest(protocol=protocol, players=(PERSON,), partners=(PERSON,)))
        teams = [order.seats or (PERSON,) * len(roles)]
    elif order.seats:
        teams = [tuple(plan.enter(order.seats, game, order))]
    elif {PERSON, "self", "each-other"} & set(order.partners):
        raise UsageError("--with is panel, models and bots, or else human alone; to mix people with models, use --seat")
    else:
        teams = plan.paired(dealer, order.model_copy(update={"players": (PERSON,)}))
        others = [role for role in dict.fromkeys(roles) if role != order.role]
        role = others[0] if order.role and len(others) == 1 else None
        plan.contests.append(
            Contest(protocol=protocol, players=plan.contests[0].partners, partners=(PERSON,), role=role)
        )
    if len(teams[0]) != len(roles) or plan.people([name for team in teams for name in team]) != [PERSON]:
        raise UsageError(f"{game.name} has {len(roles)} seats; give --seat for each, and write people as plain `human`")
    return [tuple(None if name == PERSON else name for name in team) for team in teams]


async def _serve(
    design: Design, plan: Plan, runner: Runner, writer: Writer, listener: socket.socket, ready: Callable[[], None]
) -> None:
    import uvicorn

    from .web import Site

    runner.open(writer, writer.before.spent)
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
