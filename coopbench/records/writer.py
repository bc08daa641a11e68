"""Writing a run folder, so that a kill at any moment loses nothing that was paid for."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import log
from ..files.text import Location, replace_text
from ..format.abandoned import Abandoned
from ..format.journal import JournalEntry, Step
from ..format.manifest import Origin
from ..format.record import Record, was_billed
from ..format.stored import Stored
from ..format.study import StudyEntry
from ..format.waste import Wasted
from ..plan.plan import Plan
from .extending import extended, require_compatible
from .folder import Folder
from .lines import Appender, as_line
from .locking import locked
from .progress import Progress

DEAD_LINES = 20_000
"""The journal is rewritten once it holds this many lines of finished episodes, and more than of others."""


@contextmanager
def writing(path: Location) -> Iterator["Writer"]:
    """Become a folder's only writer. All that is there is read, and any damage refused, before a byte changes."""
    folder = Folder(path)
    with locked(folder.path), closing(Writer(folder, Progress(folder))) as writer:
        yield writer


class Writer:
    """The runner's `Ledger`, on disk. Get one from `writing`."""

    def __init__(self, folder: Folder, before: Progress) -> None:
        self.folder, self.before = folder, before
        self.manifest = before.manifest
        self._live = before.unfinished
        self._files: dict[Path, Appender] = {}
        self._fault: OSError | None = None
        self._dead = 0

    def close(self) -> None:
        """Tidy the journal, and close the files."""
        if self._files and not self._fault:
            with suppress(OSError):  # the journal is whole without this, only longer
                self._compact()
        for file in self._files.values():
            file.close()

    def adopt(self, plan: Plan, origins: Mapping[str, Origin] | None = None) -> None:
        """Add a plan to run.json, and mend torn last lines. Raises `UsageError` if the plan does not fit."""
        require_compatible(self.manifest, plan)
        self.manifest = extended(self.manifest, plan)
        for name, origin in (origins or {}).items():
            # Format 1 had the models only in its records.
            models = dict.fromkeys([*self.models_of(name), *self.before.models[name]])
            self._change_player(name, origin=origin, models=tuple(models))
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

    def mark_alive(self) -> None:
        """Let the next server of a study know how long it was down."""
        os.utime(self.folder.study_path)

    def abandon(self, abandoned: Abandoned) -> None:
        """Add a line to abandoned.jsonl."""
        self._append(self.folder.abandoned_path, abandoned)

    # The `Ledger`, which states these methods' contracts.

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

    def drop(self, episode: str, players: Sequence[str], reason: str) -> None:
        entries = self._live.pop(episode, ())
        for entry in entries:
            if entry.kind == "reply" and entry.reply.usage and was_billed(entry.reply.usage):
                player, usage = players[entry.seat], entry.reply.usage
                self.note_waste(Wasted(episode=episode, player=player, reason=reason, usage=usage))
        if entries:
            self._compact()

    def note_waste(self, wasted: Wasted) -> None:
        self._append(self.folder.waste_path, wasted)

    def last_input_tokens(self, episode: str, seat: int) -> Sequence[int | None]:
        counts: list[int | None] = []
        for entry in reversed(self._live.get(episode, ())):
            if entry.kind == "reply" and entry.seat == seat:
                counts.insert(0, entry.reply.usage.input_tokens if entry.reply.usage else None)
                if len(counts) == 2:
                    break
        return counts

    def has_replied(self, player: str) -> bool:
        return player in self.before.heard

    def models_of(self, player: str) -> Sequence[str]:
        return self.manifest.players[player].models

    def note_model(self, player: str, model: str) -> None:
        self._change_player(player, models=(*self.models_of(player), model))
        self._save_manifest()

    def refuses_temperature(self, player: str, temperature: float) -> bool:
        return self.manifest.players[player].refuses(temperature)

    def note_refusal(self, player: str, temperature: float) -> None:
        refused = {*self.manifest.players[player].refused_temperatures, float(temperature)}
        self._change_player(player, refused_temperatures=tuple(sorted(refused)))
        self._save_manifest()

    def _change_player(self, name: str, **changes: Any) -> None:
        players = self.manifest.players | {name: self.manifest.players[name].changed(**changes)}
        self.manifest = self.manifest.model_copy(update={"players": players})

    def _save_manifest(self) -> None:
        replace_text(self.folder.manifest_path, [as_line(self.manifest.model_dump_json(indent=1))])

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
        path = self.folder.journal_path
        self._file(self.folder.episodes_path).sync()
        self._file(path).close()
        del self._files[path]
        replace_text(path, (as_line(entry.model_dump_json()) for own in self._live.values() for entry in own))
        self._dead = 0
