"""`run`: from games, players and settings to a run folder."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..contracts.player import Player
from ..errors import log
from ..files.text import Location
from ..format.manifest import Manifest, Team, TeamKey
from ..plan.order import command, order_of, suite_orders
from ..plan.plan import Job, Plan
from ..plan.players import Connector
from ..plan.recorded import add_recorded
from ..play.limits import CONCURRENCY, Limits
from ..play.resume import OutOfStep, resumed
from ..play.runner import Runner
from ..records.extending import require_compatible
from ..records.folder import Folder
from ..records.progress import Progress
from ..records.writer import Writer, writing
from ..registry import Registry, registry_for_play
from ..threads import run_blocking
from .choosing_folder import plan_and_folder

MOST_REASONS = 10


@dataclass(frozen=True)
class TeamProgress:
    """How many episodes one team of a run has, and has finished."""

    game: str
    protocol: str
    players: tuple[str, ...]
    planned: int
    finished: int
    most_calls: int | None
    """The most model calls that its unfinished episodes can take; None if the game does not say."""


@dataclass(frozen=True)
class Run:
    """What `run` planned and how far it got. It can stand for its folder, as in `leaderboard(run(...))`."""

    folder: Path
    teams: tuple[TeamProgress, ...]
    unfinished: dict[str, int] = field(default_factory=dict)
    """How many episodes were left, by reason."""

    @property
    def complete(self) -> bool:
        """Whether every planned episode has finished."""
        return all(team.finished == team.planned for team in self.teams)

    def __fspath__(self) -> str:
        return str(self.folder)


def run(
    games: str | Sequence[str] = (),
    *,
    players: str | Sequence[str] = (),
    partners: str | Sequence[str] = (),
    seats: Sequence[str] = (),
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
        players: Who is ranked, each as `BACKEND/MODEL[,key=value...]`. By default, the bots.
        partners: `panel` (the default), `each-other`, `self` or players.
        seats: Exactly one team, in place of `players` and `partners`.
        role: The one role that the players take. By default, each in turn.
        episodes: How many for each team. By default, the game's own number.
        seed: Fixes the instances. By default, 0.
        settings: By `KEY`, for every game that has it, or by `GAME.KEY`.
        suite: A TOML file of these same choices, which the arguments override.
        recorded: A run folder whose people are the partners.
        concurrency: The most model calls in flight.
        max_cost: US dollars for all of the folder's calls, earlier ones included.
        executor: Where the models run, such as `ray/ADDRESS`.
        dry_run: Only plan. Nothing is called or written.
        out: The folder. By default, one in `runs/` that is named for the protocols.
        registry: The games and other parts. By default, those of the installed plugins.
        progress: Called with the numbers of episodes done and planned.
    """
    given: dict[str, Any] = {"games": games, "players": players, "with": partners, "seats": seats, "role": role}
    given |= {"episodes": episodes, "seed": seed, "set": settings}
    typed = command(given | {"suite": suite, "recorded": recorded, "max-cost": max_cost})
    connector = Connector(registry_for_play(registry))
    orders = [order_of(given)] if suite is None else suite_orders(Path(suite), given)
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
    limits = Limits(concurrency, max_cost)
    limits.require_usable(plan)
    if dry_run:
        before = Progress(Folder(path))
        require_compatible(before.manifest, plan)
        finished = before.finished | {record.id for record in plan.recorded.values()}
        return _summary(plan, path, _count_by_team(plan, finished), {})
    with writing(path) as writer:
        require_compatible(writer.manifest, plan)  # before an executor starts workers for it
        return play_plan(plan, writer, limits, _placed(plan, executor), progress)


def play_plan(
    plan: Plan,
    writer: Writer,
    limits: Limits,
    placed: Mapping[str, Player] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Add a plan to a folder, and play those of its episodes that are not finished."""
    _require_resumable(plan, writer)
    writer.adopt(plan)
    for original in plan.recorded.values():
        writer.copy_in(original)
    runner = Runner(plan, writer, limits, placed)
    finished = _count_by_team(plan, writer.before.finished)
    planned = sum(len(team.indices) for team in plan.teams.values())
    done = finished.total()

    def on_episode(job: Job, unfinished: str | None) -> None:
        nonlocal done
        done += 1
        if unfinished is None:
            finished[job.team_key] += 1
        if progress:
            progress(done, planned)

    async def main() -> None:
        try:
            await runner.play_all((job for job in plan.jobs() if job.id not in writer.before.finished), on_episode)
        finally:
            await runner.close()

    if progress:
        progress(done, planned)
    try:
        run_blocking(main())
    except OSError as error:
        runner.unfinished[f"cannot write to {writer.folder.path}: {error.strerror}"] = planned - finished.total()
    for reason, episodes in runner.unfinished.most_common(MOST_REASONS):
        log.warning("%d unfinished: %s", episodes, reason)
    return _summary(plan, writer.folder.path, finished, dict(runner.unfinished))


def _require_resumable(plan: Plan, writer: Writer) -> None:
    """Raise `UsageError` for a journal that does not fit the rules, before anything is paid or written."""
    if not writer.before.unfinished:
        return
    for job in plan.jobs():
        if job.id in writer.before.unfinished:
            try:
                resumed(job, writer)
            except OutOfStep:
                raise
            except Exception:
                continue  # a game's own fault costs only its episode, and is reported when that is played


def _placed(plan: Plan, executor: str | None) -> dict[str, Player]:
    if executor is None:
        return {}
    kind, _, address = executor.partition("/")
    models = {
        name: (player.backend, player.connect)
        for name, player in plan.players.items()
        if player.backend and player.connect and player.identity.kind == "model"
    }
    return dict(zip(models, plan.registry.executors[kind].place(address, list(models.values())), strict=True))


def _count_by_team(plan: Plan, episodes: set[str]) -> Counter[TeamKey]:
    if not episodes:
        return Counter()
    return Counter(job.team_key for job in plan.jobs() if job.id in episodes)


def _summary(plan: Plan, path: Path, finished: Counter[TeamKey], unfinished: dict[str, int]) -> Run:
    teams = []
    for key, team in plan.teams.items():
        game, planned = plan.dealers[team.protocol].game, len(team.indices)
        calls = _most_calls(plan, team, planned - finished[key])
        teams.append(TeamProgress(game.name, team.protocol, team.players, planned, finished[key], calls))
    return Run(path, tuple(teams), unfinished)


def _most_calls(plan: Plan, team: Team, episodes: int) -> int | None:
    dealer = plan.dealers[team.protocol]
    players = [plan.players[name] for name in team.players]
    seats = sum(1 for player in players if player.connection and player.identity.kind != "human")
    if not seats or not episodes:
        return 0
    if dealer.game.max_moves is None:
        return None
    return seats * episodes * dealer.game.max_moves(dealer.settings) * (1 + dealer.settings.retries)
