"""Playing a plan into a folder, for `run` and `play_game`."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..contracts.player import Player
from ..errors import UsageError, log
from ..keys import safe_message
from ..plan.plan import Job, Plan
from ..play.limits import Limits
from ..play.resume import OutOfStep, resumed
from ..play.runner import Runner
from ..records.replay import mismatch
from ..records.writer import Writer
from ..threads import run_blocking
from .identifying import checked_origins
from .spending import Spending, budget_for
from .summary import Run, count_by_team, summary

MOST_REASONS = 10
YOUNG_OBJECTS = 20_000


def play_plan(
    plan: Plan,
    writer: Writer,
    limits: Limits,
    placed: Mapping[str, Player] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Add a plan to a folder, and play those of its episodes that are not finished."""
    _require_same_rules(plan, writer)
    _require_resumable(plan, writer)
    writer.adopt(plan, checked_origins(plan, writer.manifest))
    for original in plan.recorded.values():
        writer.copy_in(original)
    budget = budget_for(plan, writer, limits)
    runner = Runner(plan, writer, limits.concurrency, budget, placed)
    finished = count_by_team(plan, writer.before.finished)
    planned = sum(len(team.indices) for team in plan.teams.values())
    done = finished.total()
    spending = Spending(plan, budget)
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
    except OSError as error:
        runner.unfinished[f"cannot write to {writer.folder.path}: {error.strerror}"] = planned - finished.total()
        unsaved = writer.unsaved
    spending.tell(finished.total(), planned)
    for reason, episodes in runner.unfinished.most_common(MOST_REASONS):
        log.warning("%d unfinished: %s", episodes, reason)
    played = summary(plan, writer.folder.path, finished)
    return replace(played, unfinished=dict(runner.unfinished), spent=budget.spent, unsaved=unsaved)


@contextmanager
def _collecting_garbage_seldom() -> Iterator[None]:
    """A run makes many short-lived objects, and at Python's own pace the collector takes a tenth of its CPU."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, YOUNG_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _require_same_rules(plan: Plan, writer: Writer) -> None:
    """A game that is being written changes without a new version, and its old scores must not join its new ones."""
    for key, dealer in plan.dealers.items():
        for record in writer.before.samples[key]:
            try:
                fault = mismatch(dealer, record)
            except Exception as error:
                fault = safe_message(f"its replay raised {type(error).__name__}: {error}")
            if fault:
                raise UsageError(
                    f"{dealer.game.name} has changed since episode {record.id} was played, or its record has: {fault}. "
                    f"Choose another --out, or delete {writer.folder.path}"
                )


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
