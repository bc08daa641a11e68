"""Writing a run folder, as its only writer, so that a kill at any moment loses nothing that was paid for."""

import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..contracts.metrics import Metric, measured
from ..contracts.player import Request
from ..errors import UsageError, log
from ..files import replace_text
from ..format import Stored
from ..format.journal import JournalEntry, JournalStep, Said, Sent, Wasted
from ..format.manifest import Manifest, Origin
from ..format.record import Record, seal, was_billed
from ..format.study import Abandoned, StudyEntry
from ..frozen import digest
from ..models.completions import ends_at, written_tokens
from ..plan.plan import Plan
from .folder import Folder
from .jsonl import Appender, as_line
from .manifest_changes import extended
from .progress import Progress

DEAD_LINES = 20_000
"""The journal is rewritten once it holds this many lines of finished episodes, and more than of others."""


@contextmanager
def writing(folder: Path) -> Iterator["Writer"]:
    """Make the folder if need be, and become its only writer. Raises `UsageError` if another process is.

    All that is there is read, and any damage refused, before a byte changes.
    """
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock(folder, stack, with_file=True)
        except (TimeoutError, BlockingIOError):
            raise UsageError(f"another coopbench is writing to {folder}; wait for it") from None
        except OSError as error:
            raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
        held = Folder(folder)
        yield stack.enter_context(closing(Writer(held, Progress(held))))


def is_locked(folder: Path) -> bool:
    """Whether some process is writing to it. This makes no file, so it serves for a folder that is read-only too."""
    with ExitStack() as stack:
        try:
            _lock(folder, stack, with_file=(folder / ".lock").exists())
        except OSError as error:
            return isinstance(error, TimeoutError | BlockingIOError)
    return False


def _lock(folder: Path, stack: ExitStack, with_file: bool) -> None:
    """`.lock` can be deleted while it is held, except on Windows. A lock on the directory itself cannot."""
    from filelock import FileLock

    if sys.platform != "win32":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            pass  # network file systems lock only files
    if with_file:
        stack.enter_context(FileLock(folder / ".lock", timeout=0, thread_local=False))


class Writer:
    """Get one from `writing`. Once a write has raised `OSError`, all later ones do."""

    def __init__(self, folder: Folder, before: Progress) -> None:
        self.folder, self.before = folder, before
        self.manifest = before.manifest
        self._live = before.unfinished
        self._files: dict[Path, Appender] = {}
        self._fault: OSError | None = None
        self._dead = 0
        self._finished = len(before.finished)
        self._metrics: dict[str, list[Metric]] = {}
        """By protocol, those that its records store."""
        self._out: dict[tuple[str, int], str | None] = {}
        """By episode and seat, each call in flight; and its player, if it is in sent.jsonl."""
        self._spent: dict[tuple[str, int], float] = {}
        """Likewise, what an agent's calls have cost for the move that it is making."""

    @property
    def unsaved(self) -> int:
        """How many calls have set out whose end is not written down."""
        return len(self._out)

    def close(self) -> None:
        """Tidy the journal, and close the files."""
        if self._files and not self._fault:
            with suppress(OSError):  # the folder is whole without this, only longer
                if not self.folder.calls_out():  # or else the next command counts them
                    self._forget_calls()
                self._compact()
                self.save_manifest(self.manifest.model_copy(update={"finished": self._finished}))
        for file in self._files.values():
            file.close()

    def adopt(self, plan: Plan, origins: Mapping[str, Origin] | None = None) -> None:
        """Add a plan that fits to run.json, and mend torn last lines."""
        self._metrics |= {key: plan.registry.own_metrics(dealer.game) for key, dealer in plan.dealers.items()}
        if not self._files:  # those in sent.jsonl are still an earlier command's, and will never be heard of again
            for wasted in self.before.given_up:
                self.note_waste(wasted)
            self._forget_calls()
        whole = extended(self.manifest, plan, origins or {})
        self.save_manifest(whole.model_copy(update={"finished": len(self.before.finished)}))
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
        self._append(self.folder.study_path, entry)

    def abandon(self, abandoned: Abandoned) -> None:
        self._append(self.folder.abandoned_path, abandoned)

    def recall(self, episode: str) -> Sequence[JournalStep]:
        """An unfinished episode's replies and look-ups, in the order of play."""
        return [entry for entry in self._live.get(episode, ()) if entry.kind != "stop"]

    def next_step(self, episode: str) -> int:
        if episode not in self._live:
            return 0
        last = self._live[episode][-1]
        return last.step if last.kind == "stop" else last.step + 1

    def note(self, entry: JournalEntry) -> None:
        self._append(self.folder.journal_path, entry)
        self._live.setdefault(entry.episode, []).append(entry)
        if entry.kind == "reply":
            self.note_settled(entry.episode, entry.seat)

    def finish(self, record: Record) -> None:
        """Write a record down, after which its journal entries may go."""
        whole = record.model_copy(update={"metrics": measured(self._metrics[record.protocol], record)})
        self._append(self.folder.episodes_path, whole.model_copy(update={"seal": seal(whole)}))
        self._finished += 1
        self._dead += len(self._live.pop(record.id, ()))
        if self._dead > DEAD_LINES and self._dead > sum(map(len, self._live.values())):
            self._compact()

    def drop(self, episode: str, players: Sequence[str], reason: str) -> None:
        """Drop an unfinished episode's entries. What its replies cost is kept, as waste."""
        entries = self._live.pop(episode, ())
        for entry in entries:
            if entry.kind == "reply" and entry.reply.usage and was_billed(entry.reply.usage):
                player, usage = players[entry.seat], entry.reply.usage
                self.note_waste(Wasted(episode=episode, player=player, reason=reason, usage=usage))
        if entries:
            self._compact()

    def note_waste(self, wasted: Wasted) -> None:
        self._append(self.folder.waste_path, wasted)

    def note_sent(self, episode: str, seat: int, player: str, most: float) -> None:
        """A call sets out, and may cost `most`. Its reply's journal entry ends it, and so does `note_ended`."""
        most, spent = most if most < math.inf else 0, self._spent.get((episode, seat), 0)
        if most or spent:
            self._append(self.folder.sent_path, Sent(episode=episode, seat=seat, player=player, most=most, spent=spent))
        self._out[episode, seat] = player if most or spent else None

    def note_spent(self, episode: str, seat: int, player: str, spent: float) -> None:
        """An agent's call has ended, and its move has cost so much. That stays written down until `note_settled`."""
        self._spent[episode, seat] = spent
        if spent:
            self.note_sent(episode, seat, player, 0)

    def note_ended(self, episode: str, seat: int) -> None:
        """The seat has no call out any more."""
        player = self._out.pop((episode, seat), None)
        if player and self._spent.get((episode, seat)):
            self.note_sent(episode, seat, player, 0)
        elif player:
            self._append(self.folder.sent_path, Sent(episode=episode, seat=seat, player=player, most=None))

    def note_settled(self, episode: str, seat: int) -> None:
        """All that the seat's move has cost is in the journal, or in the waste."""
        self._spent.pop((episode, seat), None)
        self.note_ended(episode, seat)

    def reclaim(self, request: Request, limit: int) -> Said | None:
        """Take back from the waste a reply to this request that a server cut at the limit which is now the user's."""
        for wasted in self.before.cut.pop((request.episode, request.seat), ()):
            if wasted.cut and wasted.cut.messages == digest(request.messages):
                said = Said(text=wasted.cut.text, reasoning=wasted.cut.reasoning, cut_off=True, usage=wasted.usage)
                if ends_at(written_tokens(said), limit):
                    kept = self.folder.waste()
                    kept.remove(wasted)
                    self._rewrite(self.folder.waste_path, kept)
                    return said
        return None

    def change_player(self, name: str, **changes: Any) -> None:
        players = self.manifest.players | {name: self.manifest.players[name].changed(**changes)}
        self.save_manifest(self.manifest.model_copy(update={"players": players}))

    def save_manifest(self, manifest: Manifest) -> None:
        self.manifest = manifest
        replace_text(self.folder.manifest_path, [as_line(manifest.model_dump_json(indent=1))])

    def _forget_calls(self) -> None:
        self._close_file(self.folder.sent_path)
        self.folder.sent_path.unlink(missing_ok=True)

    def _file(self, path: Path) -> Appender:
        if path not in self._files:
            self._files[path] = Appender(path)
        return self._files[path]

    def _append(self, path: Path, value: Stored) -> None:
        # After a failed write, a further line would bury the torn one where it cannot be mended.
        if self._fault:
            raise self._fault
        try:
            self._file(path).append(value.model_dump_json())
        except OSError as error:
            self._fault = error
            raise

    def _compact(self) -> None:
        """Drop finished episodes from the journal, once their records are safely on disk."""
        self._file(self.folder.episodes_path).sync()
        self._rewrite(self.folder.journal_path, (entry for own in self._live.values() for entry in own))
        self._dead = 0

    def _rewrite(self, path: Path, values: Iterable[Stored]) -> None:
        self._close_file(path)
        replace_text(path, (as_line(value.model_dump_json()) for value in values))

    def _close_file(self, path: Path) -> None:
        if path in self._files:
            self._files.pop(path).close()
