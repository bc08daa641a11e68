"""How commands talk: results on stdout, all else on stderr, and no tracebacks."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..contracts.data import printable
from ..contracts.errors import ProviderError, UsageError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("coopbench")
        log.handlers, log.propagate = [_Warnings()], False
        try:
            return super().invoke(ctx)
        except (UsageError, ProviderError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            tell(f"Error: {error}")
            sys.exit(2 if isinstance(error, UsageError) else 1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"Warning: {record.getMessage()}")


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def deliver(parts: Iterable[str], path: Path | None = None) -> None:
    """Write a result to stdout, or to a file that is replaced only once the result is whole."""
    if path is None:
        for part in parts:
            sys.stdout.buffer.write(part.encode(errors="replace"))
        sys.stdout.buffer.flush()
        return
    if path.name in ("run.json", "episodes.jsonl", "journal.jsonl") and path.with_name("run.json").exists():
        raise UsageError(f"{path} is part of a run; choose another file for -o")
    draft = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(parts)
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[int, int], None] | None]:
    if not wanted or not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        *progress.Progress.get_default_columns()[:2],
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Episodes", total=None)
        yield lambda done, planned: bar.update(task, completed=done, total=planned)
