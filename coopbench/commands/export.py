"""`load` and `export`: episodes for Python, for statistics packages and for fine-tuning tools."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from ..engine.replay import Retelling
from ..errors import UsageError, log, require_known
from ..files import Location, csv_line
from ..format.record import Record, is_spoilt_for_people
from ..registry import Registry
from ..report.exports import chats, episodes_csv, every_eval_ever, moves_csv
from ..scoring.metrics import Measurer
from ..serving.study.pages import COLUMNS, participant_rows
from ..serving.study.private import Private
from ..serving.study.roll import Roll
from ..store.folder import Folder
from ..store.writer import is_locked
from .leaderboard import public_leaderboard

ExportFormat = Literal["csv", "moves", "chat", "participants", "eee"]


def load(*folders: Location) -> Iterator[Record]:
    """The finished episodes of run folders, read one at a time. Those of an older format come upgraded."""
    opened = [Folder(path) for path in folders]
    for folder in opened:
        folder.manifest()  # so that a wrong path is refused now, and not when iteration reaches it
    return (record for folder in opened for record in folder.records())


def export(
    *folders: Location, format: ExportFormat, private: Location | None = None, registry: Registry | None = None
) -> Iterator[str]:
    """The lines of a file: a CSV row an episode for csv, and a row a reply for moves.

    For chat, a JSON object for each seat's conversation. For participants, a CSV row for each person of a study.
    It has the workers' ids if the `private` file is there. For eee, a JSON object for each model, as Every Eval Ever
    takes it.
    """
    require_known("format", format, get_args(ExportFormat))
    if format == "participants":
        rows = [row for folder in folders for row in _participants(Folder(folder), private)]
        return map(csv_line, [COLUMNS, *(map(row.get, COLUMNS) for row in rows)])
    if format == "eee":
        return every_eval_ever(public_leaderboard(folders, registry or Registry()))
    records = _distinct(load(*folders))
    manifests = [Folder(folder).manifest() for folder in folders]
    if format == "chat":
        return chats(records, {key: text for each in manifests for key, text in each.system_prompts().items()})
    if format == "moves":
        terms = {key: each for manifest in manifests for key, each in manifest.protocols.items()}
        return moves_csv(map(Retelling(terms, registry or Registry()).read, records))
    protocols = [protocol for manifest in manifests for protocol in manifest.protocols.values()]
    return episodes_csv(records, protocols, Measurer(registry or Registry(), manifests))


def _participants(folder: Folder, private: Location | None) -> Iterator[dict[str, Any]]:
    folder.manifest()
    if not folder.study_path.exists():
        raise UsageError(f"{folder.path} holds no study")
    secrets = Private(folder.path, private)
    if not secrets.path.exists():
        log.warning("%s is not there, so the workers' ids are left out", secrets.path)
    scores = {record.id: record.score for record in folder.records() if not is_spoilt_for_people(record)}
    roll = Roll(folder.study())
    seconds_down = None if is_locked(folder.path) else roll.silent_for(datetime.now(UTC))
    return participant_rows(roll, secrets.workers, scores, seconds_down)


def _distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    for record in records:
        key = hash((record.id, record.checksum))  # the strings themselves would be most of the memory used
        if key not in seen:
            seen.add(key)
            yield record
