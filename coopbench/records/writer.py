"""Writing a run folder, so that a kill at any moment loses nothing that was paid for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import UsageError, log
from ..files.text import Location, replace_text
from ..format.journal import JournalEntry, Step
from ..format.record import Record
from ..format.stored import Stored
from ..format.study import StudyEntry
from ..plan.plan import Plan
from .extending import extended, require_compatible
from .folder import Folder
from .lines import as_line, open_mended
from .progress import Progress

DEAD_LINES = 20_000
"""The journal is rewritten once it holds this many lines of finished episodes, and more than of others."""


@contextmanager
def writing(path: Location) -> Iterator["Writer"]:
    """Become a folder's only writer. All that is there is read, and any damage refused, before a byte changes."""
    from filelock import FileLock, Timeout

    folder = Folder(path)
    with ExitStack() as stack:
        try:
            folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder.path / ".lock", timeout=0, thread_local=False))
        except Timeout:
            raise UsageError(f"another coopbench is writing to {folder.path}; wait for it") from None
        except OSError as error:
            raise UsageError(f"cannot write to {folder.path}: {error.strerror}") from None
        yield stack.enter_context(closing(Writer(folder, Progress(folder))))


class Writer:
    """The runner's `Ledger`, on disk. Get one from `writing`."""

    def __init__(self, folder: Folder, before: Progress) -> None:
        self.folder, self.before = folder, before
        self.manifest = before.manifest
        self._live = before.unfinished
        self._files: dict[Path, BinaryIO] = {}
        self._fault: OSError | None = None
        self._dead = 0

    def close(self) -> None:
        """Tidy the journal, and close the files."""
        if self._files and not self._fault:
            with suppress(OSError):  # the journal is whole without this, only longer
                self._compact()
        for file in self._files.values():
            file.close()

    def adopt(self, plan: Plan) -> None:
        """Add a plan to run.json, and mend torn last lines. Raises `UsageError` if the plan does not fit."""
        require_compatible(self.manifest, plan)
        self.manifest = extended(self.manifest, plan)
        self._save_manifest()
        for name in sorted(self.before.forgotten - plan.players.keys()):
            log.warning("%s never replied, so its episodes are no longer planned", name)
        self.before.forgotten.clear()
        self._file(self.folder.episodes_path)
        self._file(self.folder.journal_path)

    def copy_in(self, record: Record) -> None:
        """Add an episode that was played elsewhere, unless it is here."""
        if record.id not in self.before.finished:
            self.finish(record)
            self.before.finished.add(record.id)

    def note_in_study(self, entry: StudyEntry) -> None:
        """Add a line to study.jsonl."""
        self._append(self.folder.study_path, entry)

    # The `Ledger`, which states these methods' contracts.

    @property
    def spent(self) -> float:
        return self.before.spent

    def recall(self, episode: str) -> Sequence[Step]:
        return [entry for entry in self._live.get(episode, ()) if entry.kind != "stop"]

    def next_step(self, episode: str) -> int:
        if episode not in self._live:
            return 0
        last = self._live[episode][-1]
        return last.step if last.kind == "stop" else last.step + 1

    def locate(self, step: Step) -> str:
        return self.before.journal.place(step)

    def note(self, entry: JournalEntry) -> None:
        self._append(self.folder.journal_path, entry)
        self._live.setdefault(entry.episode, []).append(entry)

    def finish(self, record: Record) -> None:
        self._append(self.folder.episodes_path, record)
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
        replace_text(self.folder.manifest_path, [as_line(self.manifest.model_dump_json(indent=1))])

    def _file(self, path: Path) -> BinaryIO:
        if path not in self._files:
            self._files[path] = open_mended(path)
        return self._files[path]

    def _append(self, path: Path, value: Stored) -> None:
        # After a failed write, a further line would bury the torn one where it cannot be mended.
        if self._fault:
            raise self._fault
        data = as_line(value.model_dump_json()).encode()
        try:
            file = self._file(path)
            while data:
                data = data[file.write(data) :]
        except OSError as error:
            self._fault = error
            raise

    def _compact(self) -> None:
        """Drop finished episodes from the journal, once their records are safely on disk."""
        path = self.folder.journal_path
        os.fsync(self._file(self.folder.episodes_path).fileno())
        self._file(path).close()
        try:
            replace_text(path, (as_line(entry.model_dump_json()) for own in self._live.values() for entry in own))
        finally:
            self._files[path] = path.open("ab", buffering=0)
        self._dead = 0
