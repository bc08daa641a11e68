"""`serve` runs a study for people, and `serve_openenv` runs games for agents and trainers in other programs."""

import asyncio
import ipaddress
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from ..errors import UsageError, log, require_extra, require_known
from ..files import Location, read_text
from ..format.identity import CLIENT, DRAWN, PlayerIdentity, Split
from ..format.study import Served
from ..plan.order import Order, as_names, command, order_of
from ..plan.plan import Plan
from ..plan.planner import Planner, make_plan
from ..plan.players import PERSON, Connector, Who, checked_name
from ..plan.suites import edition_of, suite_orders
from ..registry import Registry, registry_for_play
from ..running.destination import checked_origins, destination, opened
from ..running.playing import CONCURRENCY, Limits
from ..serving.openenv_episodes import Host, RankedRuns, TrainingEpisodes, unkept
from ..serving.server import link_to, listener, serve_until_stopped
from ..serving.study.attendance import Clock
from ..serving.study.design import Design, add_study
from ..serving.study.private import Private
from ..serving.study.roll import Roll
from ..serving.study.study import Study
from ..store.manifest_changes import extended, with_references, without_players
from ..store.writer import Writer

MOST_PARTICIPANTS = MOST_INSTANCES = 10_000
LONGEST_PATIENCE = 1_000_000_000

ANYONE = "any client"
PATIENCE = 900.0
HOST, PORT = "127.0.0.1", 8000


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
    host: str = HOST,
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
        runner = limits.runner(plan, writer)

        def begin(tasks: asyncio.TaskGroup) -> tuple[Any, Callable[[], None]]:
            from ..serving.study.routes import Site

            study = Study(design, plan, runner, writer, secrets, tasks, Clock())
            tasks.create_task(study.keep_time())
            site = Site(study)
            print(f"The overview, for you alone: {link}{site.overview_path}", file=sys.stderr)
            print(f"Workers' ids are kept in {secrets.path}. Never publish that file.", file=sys.stderr, flush=True)
            ready(link)
            return site.app, site.close

        serve_until_stopped(begin, listening, runner, ws="none", limit_concurrency=4000)


def _consent_text(path: Path) -> str:
    text = read_text(path).strip()
    if not any(map(str.isalnum, text)):
        raise UsageError(f"{path} has no text, so nobody would be asked for consent")
    return text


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
    from ..serving.openenv_routes import LARGEST_BODY, application

    split, names = split or ("train" if suite is None else "test"), as_names(players)
    require_known("split", split, get_args(Split))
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
    edition = edition_of(suite, seed, connector)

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
        queue = RankedRuns(plan_for, writer, names, is_public) if split == "test" else TrainingEpisodes(plan, ANYONE)
        runner = limits.runner(plan, writer)

        def begin(tasks: asyncio.TaskGroup) -> tuple[Any, Callable[[], None]]:
            hosting = Host(queue, [each.protocol for each in plan.dealers.values()], runner, tasks, patience)
            app = application(hosting)
            ready(link_to(host, listening))
            return app, hosting.close

        # A client that writes a reply on its only thread cannot answer a ping.
        serve_until_stopped(begin, listening, runner, interface="asgi3", ws_max_size=LARGEST_BODY, ws_ping_timeout=None)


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
