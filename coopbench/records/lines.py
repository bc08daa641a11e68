"""JSON Lines files that survive a kill in the middle of a write."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..errors import log


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a file. As text, it is its place: "FILE, line N"."""

    path: Path
    number: int
    offset: int
    data: bytes

    def __str__(self) -> str:
        return f"{self.path}, line {self.number}"


def lines(path: Path) -> Iterator[Line]:
    """The lines of a file, if it exists, but for a last one that is torn or still being written."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as file:
        for number, data in enumerate(file, 1):
            if data.strip() and (data.endswith(b"\n") or _is_json(data)):
                yield Line(path, number, offset, data)
            offset += len(data)


def open_mended(path: Path) -> BinaryIO:
    """Open a file to append to it, first cutting off a torn last line."""
    end, is_ended = 0, True
    for line in lines(path):
        end, is_ended = line.offset + len(line.data), line.data.endswith(b"\n")
    file = path.open("ab", buffering=0)
    if file.tell() > end:
        log.warning("%s: removed a torn last line", path)
        file.truncate(end)
    if not is_ended:
        file.write(b"\n")
    return file


def as_line(text: str) -> str:
    """JSON with its line end."""
    # JSON allows these three raw, but str.splitlines() and some editors would cut the line at them.
    if not text.isascii():
        text = text.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")
    return f"{text}\n"


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
