"""Reading and writing a study's private file."""

import secrets
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...errors import UsageError
from ...files import Location
from ...format.study import PrivateEntry, PrivateLine, Served, Worker
from ...format.upgrade import parse
from ...store.jsonl import Appender, lines

SUFFIX = ".private.jsonl"


class Private:
    """A study's secret and its workers. By default the file is beside the folder, and named for it."""

    def __init__(self, folder: Path, path: Location | None = None) -> None:
        folder = folder.resolve()
        self.path = folder.with_name(folder.name + SUFFIX) if path is None else Path(path)
        if self.path.resolve().is_relative_to(folder):
            raise UsageError(f"{self.path} is inside the run folder, which is for publishing; choose another --private")
        self.secret = secrets.token_urlsafe(32)
        self.port: int | None = None
        """Where the study was last served."""
        self.workers: dict[str, Worker] = {}
        """By pseudonym."""
        self.practice: defaultdict[str, list[str]] = defaultdict(list)
        """Each one's moves in the practice game."""
        for line in lines(self.path):
            self._apply(parse(PrivateLine, line.data, line))

    def note(self, entry: PrivateEntry) -> None:
        """Add a line. Only its owner can read the file."""
        if not self.path.exists():
            self.path.touch(mode=0o600)
        with closing(Appender(self.path)) as file:
            file.append(entry.model_dump_json())
        self._apply(entry)

    def _apply(self, entry: PrivateEntry) -> None:
        if isinstance(entry, Served):
            self.secret, self.port = entry.secret, entry.port
        elif isinstance(entry, Worker):
            self.workers[entry.person] = entry
        else:
            self.practice[entry.person].append(entry.move)
