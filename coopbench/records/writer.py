"""Writing a run folder, so that a kill at any moment loses nothing that was paid for."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..contracts.measures import Metric
from ..contracts.player import Request
from ..errors import log
from ..files.text import Location, replace_text
from ..format.abandoned import Abandoned
from ..format.journal import JournalEntry, Said, Step
from ..format.manifest import Origin
from ..format.record import Record, seal, was_billed
from ..format.stored import Stored
from ..format.study import StudyEntry
from ..format.waste import Sent, Wasted
from ..frozen import digest
from ..plan.plan import Plan
from ..play.caps import Lengths
from ..providers.completions import ends_at, written_tokens
from .folder import Folder
from .lines import Appender, as_line
from .locking import locked
from .manifests import extended
from .metrics import measured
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
        self._metrics: dict[str, list[Metric]] = {}
        """By protocol, those that its records store."""
        self._out: dict[tuple[str, int], str | None] = {}
        """By episode and seat, each call in flight; and its player, if it is in sent.jsonl."""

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
        for file in self._files.values():
            file.close()

    def adopt(self, plan: Plan, origins: Mapping[str, Origin] | None = None) -> None:
        """Add a plan that fits to run.json, and mend torn last lines."""
        self._metrics |= {key: plan.registry.own_metrics(dealer.game) for key, dealer in plan.dealers.items()}
        if not self._files:  # those in sent.jsonl are still an earlier command's
            self._give_up_calls()
        self.manifest = extended(self.manifest, plan)
        for name, origin in (origins or {}).items():
            self._change_player(name, origin=origin)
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
        if entry.kind == "reply":
            self.note_ended(entry.episode, entry.seat)

    def finish(self, record: Record) -> None:
        whole = record.model_copy(update={"metrics": measured(self._metrics[record.protocol], record)})
        self._append(self.folder.episodes_path, whole.model_copy(update={"seal": seal(whole)}))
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

    def note_sent(self, episode: str, seat: int, player: str, most: float) -> None:
        has_a_price = 0 < most < math.inf
        if has_a_price:
            self._append(self.folder.sent_path, Sent(episode=episode, seat=seat, player=player, most=most))
        self._out[episode, seat] = player if has_a_price else None

    def note_ended(self, episode: str, seat: int) -> None:
        player = self._out.pop((episode, seat), None)
        if player:
            self._append(self.folder.sent_path, Sent(episode=episode, seat=seat, player=player, most=None))

    def reclaim(self, request: Request, limit: int) -> Said | None:
        for wasted in self.before.cut.pop((request.episode, request.seat), ()):
            if wasted.cut and wasted.cut.messages == digest(request.messages):
                said = Said(text=wasted.cut.text, reasoning=wasted.cut.reasoning, cut_off=True, usage=wasted.usage)
                if ends_at(written_tokens(said), limit):
                    kept = self.folder.waste()
                    kept.remove(wasted)
                    self._rewrite(self.folder.waste_path, kept)
                    return said
        return None

    def lengths_of(self, player: str) -> Lengths:
        return self.before.costs.lengths[player]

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

    def names_endings(self, player: str) -> bool:
        return self.manifest.players[player].names_endings

    def note_ending(self, player: str) -> None:
        self._change_player(player, names_endings=True)
        self._save_manifest()

    def note_files(self, player: str, files: Mapping[str, str | None]) -> None:
        known = self.manifest.players[player].files
        # One that it has ever written is its own state, and stays so.
        new = {name: found for name, found in files.items() if name not in known or found is None}
        if known | new != known:
            self._change_player(player, files=known | new)
            self._save_manifest()

    def _give_up_calls(self) -> None:
        """Those that an earlier command left out will never be heard of again."""
        for wasted in self.before.given_up:
            self.note_waste(wasted)
        self._forget_calls()

    def _forget_calls(self) -> None:
        self._close_file(self.folder.sent_path)
        self.folder.sent_path.unlink(missing_ok=True)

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
        self._file(self.folder.episodes_path).sync()
        self._rewrite(self.folder.journal_path, (entry for own in self._live.values() for entry in own))
        self._dead = 0

    def _rewrite(self, path: Path, values: Iterable[Stored]) -> None:
        self._close_file(path)
        replace_text(path, (as_line(value.model_dump_json()) for value in values))

    def _close_file(self, path: Path) -> None:
        if path in self._files:
            self._files.pop(path).close()
