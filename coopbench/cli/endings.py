"""What a command says as it ends: whether a run is whole, and what `verify` found."""

import sys
from collections.abc import Callable, Iterator

from coopbench import Run, Verification

from ..verification.folder import MISSING
from .console import tell

MOST_MISSING = 5


def resumable(start: Callable[[], Run]) -> Run:
    """The run, or an exit that says how to go on."""
    try:
        return start()
    except KeyboardInterrupt:
        tell("\nStopped. Every reply so far is saved: run the same command to go on.")
    except OSError as error:
        tell(f"Error: {error}. Once that is mended, run the same command to go on.")
    sys.exit(1)


def conclude(run: Run, max_cost: float | None = None) -> None:
    """Say where it is saved, or exit with what it needs to be complete."""
    if run.complete:
        tell(f"\nSaved in {run.folder}. For more, run: coopbench leaderboard --details {run.folder}")
        return
    saved, remedy = "Every reply is saved", "mend the cause, and run the same command"
    if run.unsaved:
        saved = f"The replies to {run.unsaved} calls could not be saved, and will be asked for again"
    if max_cost is not None and any("--max-cost" in reason for reason in run.unfinished):
        remedy = "to go on, run the same command with a higher --max-cost"
    tell(f"{run.folder} is incomplete. {saved}: {remedy}.")
    sys.exit(1)


def findings(result: Verification, suite: str | None, folders: int) -> Iterator[str]:
    """Each problem, but only the first few missing episodes; and then what was checked."""
    missing = [problem for problem in result.problems if MISSING in problem]
    yield from (problem for problem in result.problems if MISSING not in problem)
    yield from missing[:MOST_MISSING]
    if len(missing) > MOST_MISSING:
        yield f"So are {len(missing) - MOST_MISSING:,} more, as after a stopped run."
    yield f"{result.replayed} episodes replayed, {len(result.problems)} problems."
    if missing and len(missing) == len(result.problems):
        yield "Every episode that is there is sound."
    if suite and result.ok:
        yield f"{'It' if folders == 1 else 'Each folder'} is a complete run of {suite}."
    if result.abandoned:
        yield f"{result.abandoned} episodes of a study were abandoned, and have no score."
    for why, count in result.retired.items():
        yield f"{count} episodes were checked without a replay: {why}."
    if result.imported:
        yield f"{result.imported} imported episodes cannot be replayed; only their form was checked."
