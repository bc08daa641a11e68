"""Playing a plan into a folder, for `run` and `play_game`."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..contracts.player import Player
from ..errors import log
from ..plan.plan import Job, Plan
from ..play.limits import Limits
from ..play.resume import DamagedJournal, Resumed, resumed
from ..play.runner import Runner
from ..records.manifests import with_references
from ..records.writer import Writer
from ..threads import run_blocking
from .served_models import checked_origins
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
    restored = _restored(plan, writer)
    writer.adopt(plan, checked_origins(plan, writer.manifest))
    for original in plan.recorded.values():
        writer.copy_in(original)
    budget = budget_for(plan, writer, limits)
    runner = Runner(plan, writer, limits.concurrency, budget, placed)
    runner.restored = restored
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
        writer.save_manifest(with_references(writer.manifest, plan))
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
    """At Python's own pace, the collector adds much to the CPU that a `local/` call costs."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, YOUNG_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _restored(plan: Plan, writer: Writer) -> dict[str, Resumed]:
    """The episodes in the journal. Raises `UsageError` for one that does not fit the rules, before anything is paid."""
    restored = {}
    for job in plan.jobs() if writer.before.unfinished else ():
        if job.id in writer.before.unfinished:
            try:
                restored[job.id] = resumed(job, writer)
            except DamagedJournal:
                raise
            except Exception:
                continue  # a game's own fault costs only its episode, and is reported when that is played
    return restored
