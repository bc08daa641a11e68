"""Reading a run folder."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from ..contracts.errors import UsageError, first_fault
from ..contracts.record import Record
from ..play.runner import Entry
from .manifest import Manifest

T = TypeVar("T")
Location = str | os.PathLike[str]
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    number: int
    offset: int
    data: bytes

    def __str__(self) -> str:
        return f"{self.path}, line {self.number}"


class Folder:
    def __init__(self, path: Location) -> None:
        self.path = Path(path)
        self.manifest_path = self.path / "run.json"
        self.episodes_path = self.path / "episodes.jsonl"
        self.journal_path = self.path / "journal.jsonl"

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            hint = f"; did you mean {self.path / '*'}?" if any(self.path.glob("*/run.json")) else ""
            raise UsageError(f"{self.path} is not a run folder: it has no run.json{hint}")
        return parse(Manifest, self.manifest_path.read_bytes(), self.manifest_path)

    def manifest_or_empty(self) -> Manifest:
        started = any(path.exists() for path in (self.manifest_path, self.episodes_path, self.journal_path))
        return self.manifest() if started else Manifest()

    def records(self) -> Iterator[Record]:
        return (parse(Record, line.data, line) for line in lines(self.episodes_path))

    def record_at(self, offset: int) -> Record:
        with self.episodes_path.open("rb") as file:
            file.seek(offset)
            return parse(Record, file.readline(), self.episodes_path)

    def journal(self) -> dict[str, list[Entry]]:
        """The entries by episode. After a crash, some may be of episodes that have finished."""
        entries: dict[str, list[Entry]] = {}
        for line in lines(self.journal_path):
            entry = parse(JournalLine, line.data, line)
            entries.setdefault(entry.episode, []).append(entry)
        return entries


JournalLine: Any = Annotated[Entry, Field(discriminator="kind")]


def lines(path: Path) -> Iterator[Line]:
    """The lines of a JSON Lines file, but for a last one that is torn or still being written."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as file:
        for number, data in enumerate(file, 1):
            if data.strip() and (data.endswith(b"\n") or _as_json(data) is not None):
                yield Line(path, number, offset, data)
            offset += len(data)


def parse(model: type[T], data: bytes, where: object) -> T:
    try:
        parsed: T = _adapter(model).validate_json(data)  # type: ignore[arg-type]
    except ValidationError as error:
        value = _as_json(data)
        if isinstance(value, dict) and isinstance(version := value.get("schema_version"), int) and version > FORMAT:
            raise UsageError(f"{where} is in format {version}, from a newer coopbench; upgrade to read it") from None
        raise UsageError(f"{where} is damaged ({first_fault(error)})") from None
    return parsed


@cache
def _adapter(model: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(model)


def _as_json(data: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(data)
    return None


def load(*folders: Location) -> Iterator[Record]:
    """The finished episodes of run folders, read one at a time."""
    opened = [Folder(path) for path in folders]
    for folder in opened:
        folder.manifest()
    return (record for folder in opened for record in folder.records())
