"""How commands talk, and what they say as they end: results on stdout, all else on stderr, and no tracebacks."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from .. import Run, Verification
from ..errors import UsageError, log
from ..files import replace_text
from ..models.faults import ProviderError
from ..serving.study.private import SUFFIX
from ..store.folder import Folder
from ..text import printable


class Commands(click.Group):
    """The group of all commands, which turns errors into a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        """Exit with 2 for bad input, and with 1 for a fault outside the program."""
        log.handlers, log.propagate = [_Messages()], False
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except (UsageError, ProviderError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            tell(f"Error: {error}")
            sys.exit(2 if isinstance(error, UsageError) else 1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of their definition, which puts `run` first."""
        return list(self.commands)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"Warning: {record.getMessage()}" if record.levelno > logging.INFO else record.getMessage())


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def deliver(parts: Iterable[str], path: Path | None = None) -> None:
    """Write a result to stdout, or to a file that is replaced only once the result is whole."""
    if path is None:
        for part in parts:
            sys.stdout.buffer.write(part.encode(errors="replace"))
        sys.stdout.buffer.flush()
        return
    if Folder(path.parent).owns(path) or (path.name.endswith(SUFFIX) and path.exists()):
        raise UsageError(f"{path} is part of a run; choose another file for -o")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(parts)
        else:
            replace_text(path, parts)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[int, int], None] | None]:
    """A function that moves a bar on stderr; None if that is no terminal, or no bar is wanted."""
    if not wanted or not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Episodes", total=None)
        yield lambda done, planned: bar.update(task, completed=done, total=planned)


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
    yield from result.problems
    yield f"{result.replayed} episodes replayed, {len(result.problems)} problems."
    if result.unfinished:
        yield f"{result.unfinished:,} planned episodes are not finished."
    if suite and result.ok:
        yield f"{'It' if folders == 1 else 'Each folder'} is a complete run of {suite}."
    if result.refused:
        yield f"A provider refused these episodes, which the boards bound: {', '.join(result.refused)}."
    if result.abandoned:
        yield f"{result.abandoned} episodes of a study were abandoned, and have no score."
    for why, count in result.retired.items():
        yield f"{count} episodes were checked without a replay: {why}."
    if result.imported:
        yield f"{result.imported} imported episodes cannot be replayed; only their form was checked."
