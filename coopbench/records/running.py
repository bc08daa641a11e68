"""`run` and `play_game`: from a request to a run folder."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ..contracts.data import digest
from ..contracts.errors import UsageError
from ..contracts.player import Player
from ..contracts.record import Record
from ..play.order import command, orders
from ..play.plan import Job, Plan
from ..play.retry import log
from ..play.runner import Runner
from ..play.threads import run_blocking
from ..registry import Registry
from .folder import Folder, Location
from .recorded import add_recorded
from .writer import Progress, Writer

CONCURRENCY = 16
MOST_CONCURRENCY = 4096


@dataclass(frozen=True)
class TeamPlan:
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
    teams: tuple[TeamPlan, ...]
    unfinished: dict[str, int] = field(default_factory=dict)
    """How many episodes were left, by reason."""

    @property
    def complete(self) -> bool:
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

    The arguments are the flags of `coopbench run`; `partners` is `--with`, and `executor="ray/ADDRESS"` is
    `--ray ADDRESS`. `progress` is called with the episodes done and planned. Bad input raises `UsageError`
    before any paid call. A provider's faults raise nothing: see `Run.unfinished`.
    """
    given = {"games": games, "players": players, "with": partners, "seats": seats, "role": role}
    given |= {"episodes": episodes, "seed": seed, "set": settings}  # type: ignore[dict-item]
    flags = {"suite": suite, "recorded": recorded, "max-cost": max_cost}
    plan = Plan(registry or Registry(), command(given | flags))
    plan.registry._warn()
    originals: list[Record] = []
    for order in orders(given, None if suite is None else Path(suite)):
        if recorded is None:
            plan.add(order)
        else:
            originals += add_recorded(plan, order, Folder(recorded))
    runner = checked_runner(plan, concurrency, max_cost)
    path = default_folder(plan) if out is None else Path(out)
    if dry_run:
        before = Progress(Folder(path))
        before.manifest.extended(plan)
        before.finished.update(record.id for record in originals)
        return _summary(plan, path, _finished(plan, before), runner)
    with Writer(path) as writer:
        writer.manifest.extended(plan)
        placed = _placed(plan, executor)
        writer.adopt(plan)
        for record in originals:
            if record.id not in writer.before.finished:
                writer.finish(record)
                writer.before.finished.add(record.id)
        return _play(plan, runner, writer, placed, progress)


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
    """Play one episode in the terminal: your unfinished one, or else the next instance that you have not seen."""
    plan = Plan(registry or Registry())
    plan.registry._warn()
    given = {"games": game, "players": "human", "with": partner, "role": role, "seed": seed, "set": settings}
    (order,) = orders(given, None)
    (dealer,) = plan.dealers_for(order)
    teams = plan.paired(dealer, order)
    runner = checked_runner(plan, CONCURRENCY, None)
    with Writer(default_folder(plan) if out is None else out) as writer:
        seen = {
            index: team
            for team in writer.manifest.teams
            if team.protocol == dealer.protocol.id and "human" in team.players
            for index in team.indices
        }
        for index in count():
            team = seen.get(index)
            if not team or (
                team.players in teams and writer.manifest.episode_id(team, index) not in writer.before.finished
            ):
                plan.add_team(dealer, team.players if team else teams[index % len(teams)], (index,))
                break
        writer.adopt(plan)
        return _play(plan, runner, writer, {}, None)


def checked_runner(plan: Plan, concurrency: int, max_cost: float | None) -> Runner:
    if not 1 <= concurrency <= MOST_CONCURRENCY:
        raise UsageError(f"--concurrency must be from 1 to {MOST_CONCURRENCY}")
    if max_cost is not None and not max_cost >= 0:
        raise UsageError("--max-cost must be 0 or more")
    return Runner(plan, concurrency, max_cost)


def default_folder(plan: Plan) -> Path:
    """Named for the protocols, so that the same command resumes and other settings start afresh."""
    games = dict.fromkeys(dealer.game.name for dealer in plan.dealers.values())
    return Path("runs", f"{'-'.join(sorted(games))[:60]}-{digest(sorted(plan.dealers))[:6]}")


def _placed(plan: Plan, executor: str | None) -> dict[str, Player]:
    if executor is None:
        return {}
    name, _, address = executor.partition("/")
    models = {
        player: (entrant.backend, entrant.connect)
        for player, entrant in plan.entrants.items()
        if entrant.backend and entrant.connect and entrant.identity.kind == "model"
    }
    return dict(zip(models, plan.registry.executors[name].place(address, list(models.values())), strict=True))


def _play(
    plan: Plan, runner: Runner, writer: Writer, placed: dict[str, Player], progress: Callable[[int, int], None] | None
) -> Run:
    finished = _finished(plan, writer.before)
    planned = sum(len(team.indices) for team in plan.teams.values())
    done = count(finished.total())
    report = progress or (lambda *_: None)

    def on_episode(job: Job, unfinished: str | None) -> None:
        finished[_team(job)] += unfinished is None
        report(next(done), planned)

    async def main() -> None:
        runner.open(writer, writer.before.spent, placed)
        try:
            await runner.play_all((job for job in plan.jobs() if job.id not in writer.before.finished), on_episode)
        finally:
            await runner.close()

    report(next(done), planned)
    try:
        run_blocking(main())
    except OSError as error:
        runner.unfinished[f"cannot write to {writer.folder.path}: {error.strerror}"] = planned - finished.total()
    for reason, episodes in runner.unfinished.most_common(10):
        log.warning("%d unfinished: %s", episodes, reason)
    return _summary(plan, writer.folder.path, finished, runner)


def _team(job: Job) -> tuple[str, tuple[str, ...]]:
    return job.dealer.protocol.id, tuple(player.name for player in job.team)


def _finished(plan: Plan, before: Progress) -> Counter[tuple[str, tuple[str, ...]]]:
    return Counter(_team(job) for job in (plan.jobs() if before.finished else ()) if job.id in before.finished)


def _summary(plan: Plan, path: Path, finished: Counter[tuple[str, tuple[str, ...]]], runner: Runner) -> Run:
    teams = []
    for key, team in plan.teams.items():
        dealer, planned = plan.dealers[team.protocol], len(team.indices)
        seats = sum(plan.entrants[name].player is not None and not plan.people([name]) for name in team.players)
        calls: int | None = seats * (planned - finished[key]) * (1 + dealer.settings.retries)
        if calls:
            calls = calls * dealer.game.max_moves(dealer.settings) if dealer.game.max_moves else None
        teams.append(TeamPlan(dealer.game.name, team.protocol, team.players, planned, finished[key], calls))
    return Run(path, tuple(teams), dict(runner.unfinished))
