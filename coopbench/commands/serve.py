"""`serve`: from a researcher's choices to a running study."""

import asyncio
import re
import socket
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import UsageError, require_extra
from ..files.text import Location, read_text
from ..format.private import Served
from ..plan.order import order_of
from ..plan.planning import make_plan
from ..plan.players import PERSON, Connector
from ..plan.study_plan import add_study
from ..play.limits import CONCURRENCY, Limits
from ..play.runner import Runner
from ..registry import Registry, registry_for_play
from ..running.destination import destination, opened
from ..running.listening import link_to, listener, serve_until_cancelled
from ..running.served_models import checked_origins
from ..running.spending import budget_for
from ..study.clock import Clock
from ..study.design import Design
from ..study.private import Private
from ..study.roll import Roll
from ..study.study import Study
from ..threads import run_blocking

MOST_PARTICIPANTS = MOST_INSTANCES = 10_000
LONGEST_PATIENCE = 1_000_000_000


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
    completion_url: str | None = None,
    hide_partner: bool = False,
    practice: bool = False,
    patience: float = 180,
    max_cost: float | None = None,
    concurrency: int = CONCURRENCY,
    host: str = "127.0.0.1",
    port: int = 8400,
    out: Location | None = None,
    private: Location | None = None,
    registry: Registry | None = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve a study until Ctrl-C, going on from whatever its folder holds.

    Args:
        partners: `panel` (the default), models and bots, which each participant meets in turn; or `human` alone.
        seats: Exactly one team, in which each `human` is a participant.
        episodes: How many each participant plays.
        instances: How many instances the participants are spread over. By default, the game's episodes.
        participants: How many places there are. Someone who leaves frees theirs.
        consent: A file with the text that they must accept.
        completion_code: Shown to each who finishes.
        completion_url: Where they are then sent back to, such as Prolific's link with the code in it.
        practice: Begin with a game against a bot, which is not recorded and can be skipped.
        hide_partner: Do not tell them whom they play with.
        patience: Seconds for a move, which any sign of work begins again; and of waiting, before the code is offered.
        host: The address to listen on.
        port: 0 takes a free one, and the same again after a restart.
        private: The file for workers' ids and the study's secret. By default, `OUT.private.jsonl`.
        ready: Called with the link, once the server listens. The researcher's own link goes to stderr.

    The other arguments are as for `run`.
    """
    require_extra("web", "starlette", "uvicorn")
    if not 1 <= participants <= MOST_PARTICIPANTS:
        raise UsageError(f"--participants must be from 1 to {MOST_PARTICIPANTS:,}")
    if not episodes <= (instances or episodes) <= MOST_INSTANCES:
        raise UsageError(f"--instances must be from --episodes to {MOST_INSTANCES:,}")
    if not 0 < patience <= LONGEST_PATIENCE:
        raise UsageError(f"--patience must be above 0, and at most {LONGEST_PATIENCE:,}")
    if completion_url is not None and not re.fullmatch(r"https?://\S+", completion_url):
        raise UsageError("write --completion-url as a whole link, which starts with https://")
    if completion_code is not None and not completion_code.strip():
        raise UsageError("--completion-code is empty, so nobody could claim their pay")
    connector = Connector(registry_for_play(registry))
    given: dict[str, Any] = {"games": game, "with": partners, "seats": seats, "role": role, "episodes": episodes}
    order = order_of(given | {"seed": seed, "set": settings})

    whole = make_plan([order], connector, add=add_study)
    plan = whole.only([])  # each episode is planned when its people are seated
    path = destination(plan, out)
    (dealer,) = plan.dealers.values()
    design = Design(
        dealer=dealer,
        seatings=[tuple(None if name == PERSON else name for name in team) for _, team in whole.teams],
        deals=whole.deals,
        episodes=episodes,
        instances=instances or max(episodes, dealer.game.episodes),
        participants=participants,
        patience=patience,
        consent=None if consent is None else _consent_text(Path(consent)),
        completion_code=completion_code,
        completion_url=completion_url,
        hide_partner=hide_partner,
        practice=practice,
    )
    if practice and not dealer.game.bots:
        raise UsageError(f"{dealer.game.name} has no bot to practise with")
    plan.require_keys()
    limits = Limits.for_plan(plan, concurrency, max_cost)
    secrets = Private(path, private)
    with listener(host, port, secrets.port) as listening, opened(plan, path) as (plan, writer):
        port, link = listening.getsockname()[1], link_to(host, listening)
        roll = Roll(writer.folder.study())  # damage there is refused before anything is written
        if not secrets.path.exists() and any(person.joined.time for person in roll.people.values()):
            raise UsageError(
                f"{secrets.path} is missing, so workers could join twice and not be paid. Put it back, or name it with "
                "--private. If it is lost, make an empty file of that name"
            )
        writer.adopt(plan, checked_origins(plan, writer.manifest))
        secrets.note(Served(secret=secrets.secret, port=port))
        runner = Runner(plan, writer, limits.concurrency, budget_for(plan, writer, limits))

        def announce(overview: str) -> None:
            print(f"The overview, for you alone: {link}{overview}", file=sys.stderr)
            print(f"Workers' ids are kept in {secrets.path}. Never publish that file.", file=sys.stderr, flush=True)
            ready(link)

        run_blocking(_serve(partial(Study, design, plan, runner, writer, secrets), runner, listening, announce))


def _consent_text(path: Path) -> str:
    text = read_text(path).strip()
    if not any(map(str.isalnum, text)):
        raise UsageError(f"{path} has no text, so nobody would be asked for consent")
    return text


async def _serve(
    study: Callable[[asyncio.TaskGroup, Clock], Study],
    runner: Runner,
    listening: socket.socket,
    ready: Callable[[str], None],
) -> None:
    from ..study.web import Site

    try:
        async with asyncio.TaskGroup() as tasks:
            running = study(tasks, Clock())
            tasks.create_task(running.keep_time())
            site = Site(running)
            on_start = partial(ready, site.overview_path)
            options: dict[str, Any] = {"ws": "none", "limit_concurrency": 4000}
            await serve_until_cancelled(site.app, listening, runner, on_start, site.close, **options)
    except* (OSError, UsageError) as errors:
        raise errors.exceptions[0] from None
    finally:
        await runner.close()
