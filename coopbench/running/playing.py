"""A whole run, for `run` and `play_game`: its limits, what it says of its cost, and the `Run` that it returns."""

import gc
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ..contracts.player import Player
from ..errors import UsageError, log
from ..format.manifest import Team, TeamKey
from ..models.budget import Budget
from ..plan.estimate import Estimate, Estimator, History, total
from ..plan.plan import Job, Plan
from ..plan.players import PlannedPlayer
from ..store.manifest_changes import with_references
from ..store.progress import Progress
from ..store.writer import Writer
from ..text import dollars
from ..threads import run_blocking
from .destination import checked_origins
from .runner import DamagedJournal, Runner, resumed

CONCURRENCY = 16
MOST_CONCURRENCY = 4096
SPARE_FILES = 100
"""Left free of connections, for the folder and for modules that load late."""

QUIET_SECONDS = 15
TRIAL_EPISODES = 25
"""About so many are played for the estimate with which a run begins, since its first call waits for them."""

MOST_REASONS = 10
YOUNG_OBJECTS = 20_000


@dataclass(frozen=True)
class Limits:
    """Model calls in flight, and US dollars."""

    concurrency: int = CONCURRENCY
    max_cost: float | None = None

    @classmethod
    def for_plan(cls, plan: Plan, concurrency: int, max_cost: float | None) -> Self:
        """Limits that can be kept for these players on this machine. Raises `UsageError` if there are none."""
        if not 1 <= concurrency <= MOST_CONCURRENCY:
            raise UsageError(f"--concurrency must be from 1 to {MOST_CONCURRENCY}")
        if max_cost is not None and not max_cost >= 0:  # NaN too
            raise UsageError("--max-cost must be 0 or more")
        connections = {name: player.connection for name, player in plan.players.items() if player.connection}
        for name, connection in connections.items():
            if max_cost is not None and plan.players[name].prices is None and not connection.reports_cost:
                raise UsageError(
                    f"--max-cost needs the price of {name}; add price_in=USD,price_out=USD (a million tokens) to it"
                )
        return cls(_within_open_files(concurrency, len(connections)), max_cost)

    def runner(self, plan: Plan, writer: Writer, placed: Mapping[str, Player] | None = None) -> Runner:
        """One that keeps to them. Its budget is less all that the folder has cost."""
        spent = writer.before.costs.totals(plan.players, warn=self.max_cost is not None)
        return Runner(plan, writer, self.concurrency, Budget(self.max_cost, *spent), placed)


def _within_open_files(concurrency: int, players: int) -> int:
    """Each player may keep a connection open for each call in flight, and each connection is an open file."""
    if sys.platform == "win32" or not players:
        return concurrency
    import resource

    wanted = concurrency * players + SPARE_FILES
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or wanted <= allowed:
        return concurrency
    with suppress(ValueError, OSError):
        raised = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, most))
        allowed = raised
    fitting = max(1, (allowed - SPARE_FILES) // players)
    if fitting < concurrency:
        log.warning("only %d files may be open (ulimit -n), so %d calls will be in flight", allowed, fitting)
    return fitting


class Spending:
    """Logs a run's costs at the level INFO. A run in which nobody has a price says nothing."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget
        self._is_paid = any(map(_is_paid, plan.players.values()))
        self._told = time.monotonic()

    def announce(self, finished: Counter[TeamKey], history: History) -> None:
        """Give the estimate for the episodes that are left."""
        if not self._is_paid:
            return
        estimator = Estimator(self._plan, history, instances=max(1, TRIAL_EPISODES // max(1, len(self._plan.teams))))
        teams = (estimator.by_player(team, team.size - finished[key]) for key, team in self._plan.teams.items())
        estimate = total(each for players in teams for each in players.values())
        if estimate and estimate.calls:
            costs = [f"{dollars(cost)} at {length:,}" for length, cost in estimate.with_reasoning.items() if cost]
            reasoning = f" With reasoning, {', '.join(costs)} tokens a reply." if costs else ""
            log.info("Expect about %s.%s", estimate, reasoning)
            if self._budget.limit is not None and self._budget.spent:
                log.info("--max-cost also counts the %s that this folder has cost.", dollars(self._budget.spent))

    def tell_now_and_then(self, done: int, planned: int) -> None:
        if time.monotonic() - self._told > QUIET_SECONDS:
            self.tell(done, planned)

    def tell(self, done: int, planned: int) -> None:
        self._told = time.monotonic()
        if self._is_paid or self._budget.spent:
            limit = "" if self._budget.limit is None else f" The limit is ${self._budget.limit:g}."
            log.info("Spent %s, after %d of %d episodes.%s", self._budget.in_words(), done, planned, limit)


def _is_paid(player: PlannedPlayer) -> bool:
    if player.prices:
        return not player.prices.is_free
    return player.connection is not None and player.connection.reports_cost and player.makes_calls


@dataclass(frozen=True)
class TeamProgress:
    """How many episodes one team of a run has, and has finished."""

    game: str
    protocol: str
    players: tuple[str, ...]
    planned: int
    finished: int
    most_calls: int | None
    """The most model calls that its unfinished episodes can take; None if the game, or an agent, does not say."""
    estimate: Estimate | None = None
    """In a dry run, what they are likely to use; None if no bot can stand in for the models."""
    estimates: dict[str, Estimate | None] = field(default_factory=dict)
    """The same for each of its models, by name."""


@dataclass(frozen=True)
class Run:
    """What `run` planned and how far it got. It can stand for its folder, as in `leaderboard(run(...))`."""

    folder: Path
    teams: tuple[TeamProgress, ...]
    unfinished: dict[str, int] = field(default_factory=dict)
    """How many episodes were left, by reason."""
    spent: float = 0
    """US dollars that the folder has cost, with each call of unknown cost at its most."""
    unsaved: int = 0
    """The calls whose replies were lost, since the folder could not be written to."""

    @property
    def complete(self) -> bool:
        """Whether every planned episode has finished."""
        return all(team.finished == team.planned for team in self.teams)

    def __fspath__(self) -> str:
        return str(self.folder)


def count_by_team(plan: Plan, episodes: set[str]) -> Counter[TeamKey]:
    if not episodes:
        return Counter()
    return Counter(job.team_key for job in plan.jobs() if job.id in episodes)


def summary(plan: Plan, path: Path, finished: Counter[TeamKey], estimator: Estimator | None = None) -> Run:
    """A plan's `Run`. With an `estimator`, its teams have estimates."""
    teams = []
    for key, team in plan.teams.items():
        game, planned = plan.dealers[team.protocol].game, team.size
        left = planned - finished[key]
        progress = TeamProgress(
            game.name, team.protocol, team.players, planned, finished[key], _most_calls(plan, team, left)
        )
        if estimator:
            estimates = estimator.by_player(team, left)
            progress = replace(progress, estimate=total(estimates.values()), estimates=estimates)
        teams.append(progress)
    return Run(path, tuple(teams))


def dry_summary(plan: Plan, path: Path, before: Progress) -> Run:
    """What a run would find in its folder, and what the rest would use."""
    finished = count_by_team(plan, before.finished | {record.id for record in plan.recorded.values()})
    planned = summary(plan, path, finished, Estimator(plan, before.history))
    return replace(planned, spent=sum(before.costs.totals(plan.players, warn=False)))


def _most_calls(plan: Plan, team: Team, episodes: int) -> int | None:
    dealer = plan.dealers[team.protocol]
    players = [plan.players[name] for name in team.players]
    seats = [seat for seat, player in enumerate(players) if player.connection and player.identity.kind != "human"]
    if not seats or not episodes:
        return 0
    if dealer.game.max_moves is None or any(player.agent and player.makes_calls for player in players):
        return None
    return episodes * sum(dealer.most_moves(seat) or 0 for seat in seats) * (1 + dealer.settings.retries)


def play_plan(
    plan: Plan,
    writer: Writer,
    limits: Limits,
    placed: Mapping[str, Player] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Add a plan to a folder, and play those of its episodes that are not finished."""
    _require_sound_journal(plan, writer)
    writer.adopt(plan, checked_origins(plan, writer.manifest))
    for original in plan.recorded.values():
        writer.copy_in(original)
    runner = limits.runner(plan, writer, placed)
    finished = count_by_team(plan, writer.before.finished)
    planned = sum(team.size for team in plan.teams.values())
    done = finished.total()
    spending = Spending(plan, runner.budget)
    spending.announce(finished, writer.before.history)

    def on_episode(job: Job, unfinished: str | None) -> None:
        nonlocal done
        done += 1
        if unfinished is None:
            finished[job.team_key] += 1
        spending.tell_now_and_then(done, planned)
        if progress:
            progress(done, planned)

    async def main() -> None:
        try:
            await runner.play_all((job for job in plan.jobs() if job.id not in writer.before.finished), on_episode)
        finally:
            await runner.close()

    if progress:
        progress(done, planned)
    unsaved = 0
    try:
        with _collecting_garbage_seldom():
            run_blocking(main())
        writer.save_manifest(with_references(writer.manifest, plan))
    except OSError as error:
        runner.unfinished[f"cannot write to {writer.folder.path}: {error.strerror}"] = planned - finished.total()
        unsaved = writer.unsaved
    spending.tell(finished.total(), planned)
    for reason, episodes in runner.unfinished.most_common(MOST_REASONS):
        log.warning("%d unfinished: %s", episodes, reason)
    played = summary(plan, writer.folder.path, finished)
    return replace(played, unfinished=dict(runner.unfinished), spent=runner.budget.spent, unsaved=unsaved)


@contextmanager
def _collecting_garbage_seldom() -> Iterator[None]:
    """At Python's own pace, the collector adds much to the CPU that a `local/` call costs."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, YOUNG_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _require_sound_journal(plan: Plan, writer: Writer) -> None:
    """Raise `UsageError` for an episode in it that does not fit the rules, before anything is paid."""
    for job in plan.jobs() if writer.before.unfinished else ():
        if job.id in writer.before.unfinished:
            try:
                resumed(job, writer)
            except DamagedJournal:
                raise
            except Exception:
                continue  # a game's own fault costs only its episode, and is reported when that is played
