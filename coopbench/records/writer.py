"""Writing a run folder, so that a kill at any moment loses nothing that was paid for."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Self

from ..contracts.errors import UsageError
from ..contracts.record import Record, team_of
from ..play.plan import Plan
from ..play.retry import log
from ..play.runner import Entry
from .folder import Folder, Line, Location, lines

DEAD_LINES = 20_000
"""The journal is rewritten once it holds this many lines of finished episodes, and more than of others."""


class Progress:
    """What a folder holds already."""

    def __init__(self, folder: Folder) -> None:
        self.manifest = folder.manifest_or_empty()
        self.finished: set[str] = set()
        self.spent = 0.0
        self.journal = folder.journal()
        heard: set[str] = set()
        for record in folder.records():
            heard.update(record.players)
            self.finished.add(record.id)
            self.journal.pop(record.id, None)
            self.spent += sum(move.usage.cost or 0 for move in record.moves if move.usage)
        for entries in self.journal.values():
            usages = (entry.reply.usage for entry in entries if entry.kind == "reply")
            self.spent += sum(usage.cost or 0 for usage in usages if usage)
        self.forgotten = self._never_heard(heard)
        """Models that stopped before their first reply, as a mistyped one does. They bind no later command."""
        self.manifest = self.manifest.without(self.forgotten)

    def _never_heard(self, heard: set[str]) -> set[str]:
        teams = {key: team.players for key, team in self.manifest.teams_by_id().items()}
        stopped: set[str] = set()
        for entry in chain.from_iterable(self.journal.values()):
            players = teams.get(team_of(entry.episode), ())
            if entry.kind == "reply":
                heard.update(players[entry.seat : entry.seat + 1])
            elif entry.kind == "stop":
                stopped.update(name for name in players if entry.reason.startswith(f"{name} stopped"))
        return {name for name in stopped - heard if self.manifest.players[name].identity.kind == "model"}


class Writer:
    """The only writer of a folder while it is open. It reads all that is there before it changes a byte."""

    def __init__(self, path: Location) -> None:
        self.folder = Folder(path)
        self._files: dict[Path, BinaryIO] = {}
        self._fault: OSError | None = None
        self._dead = 0

    def __enter__(self) -> Self:
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            try:
                self.folder.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.folder.path / ".lock", timeout=0, thread_local=False))
            except Timeout:
                raise UsageError(f"another coopbench is writing to {self.folder.path}; wait for it") from None
            except OSError as error:
                raise UsageError(f"cannot write to {self.folder.path}: {error.strerror}") from None
            self.before = Progress(self.folder)
            self.manifest, self._live = self.before.manifest, self.before.journal
            self._unlock = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._unlock:
            if self._files and not self._fault:
                with suppress(OSError):  # the journal is whole without this, only longer
                    self._compact()
            for file in self._files.values():
                file.close()

    def adopt(self, plan: Plan, *more: Path) -> None:
        """Add a plan to run.json, and get ready to record its episodes and to `append` to `more` files."""
        self.manifest = self.manifest.extended(plan)
        self._save_manifest()
        while self.before.forgotten:
            if (name := self.before.forgotten.pop()) not in plan.entrants:
                log.warning("%s never replied, so its episodes are no longer planned", name)
        for path in self.folder.episodes_path, self.folder.journal_path, *more:
            if path not in self._files:
                self._files[path] = _open_mended(path)

    def recall(self, episode: str) -> Sequence[Entry]:
        return tuple(self._live.get(episode, ()))

    def note(self, entry: Entry) -> None:
        self.append(self.folder.journal_path, entry.model_dump_json())
        self._live.setdefault(entry.episode, []).append(entry)

    def finish(self, record: Record) -> None:
        self.append(self.folder.episodes_path, record.model_dump_json())
        self._dead += len(self._live.pop(record.id, ()))
        if self._dead > DEAD_LINES and self._dead > sum(map(len, self._live.values())):
            self._compact()

    def refuses_temperature(self, player: str) -> bool:
        return player in self.manifest.players and self.manifest.players[player].refuses_temperature

    def note_refusal(self, player: str) -> None:
        players = self.manifest.players | {player: self.manifest.players[player].without_temperature()}
        self.manifest = self.manifest.model_copy(update={"players": players})
        self._save_manifest()

    def _save_manifest(self) -> None:
        _replace(self.folder.manifest_path, [self.manifest.model_dump_json(indent=1)])

    def append(self, path: Path, line: str) -> None:
        # After a failed write, a further line would bury the torn one where it cannot be mended.
        if self._fault:
            raise self._fault
        data = f"{_one_line(line)}\n".encode()
        try:
            while data:
                data = data[self._files[path].write(data) :]
        except OSError as error:
            self._fault = error
            raise

    def _compact(self) -> None:
        """Drop finished episodes from the journal, once their records are safely on disk."""
        path = self.folder.journal_path
        os.fsync(self._files[self.folder.episodes_path].fileno())
        self._files[path].close()
        try:
            _replace(path, (entry.model_dump_json() for entries in self._live.values() for entry in entries))
        finally:
            self._files[path] = path.open("ab", buffering=0)
        self._dead = 0


def _open_mended(path: Path) -> BinaryIO:
    """Open a JSON Lines file for `append`, first cutting off a torn last line."""
    last: Line | None = None
    for last in lines(path):  # noqa: B007
        pass
    file = path.open("ab", buffering=0)
    end = last.offset + len(last.data) if last else 0
    if file.tell() > end:
        log.warning("%s: removed a torn last line", path)
        file.truncate(end)
    if last and not last.data.endswith(b"\n"):
        file.write(b"\n")
    return file


def _one_line(line: str) -> str:
    # JSON allows these three raw, but str.splitlines() and some editors would cut the record at them.
    if line.isascii():
        return line
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")


def _replace(path: Path, content: Iterable[str]) -> None:
    draft = path.with_suffix(".tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{_one_line(line)}\n" for line in content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
