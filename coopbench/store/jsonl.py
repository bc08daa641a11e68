"""JSON Lines files that survive a kill in the middle of a write."""

import errno
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..errors import UsageError, log


@dataclass(frozen=True, slots=True)
class FileLine:
    """One line of a file. As text, it is its place: "FILE, line N"."""

    path: Path
    number: int
    offset: int
    data: bytes

    def __str__(self) -> str:
        return f"{self.path}, line {self.number}"


def lines(path: Path) -> Iterator[FileLine]:
    """The lines of a file, if it exists, but for a last one that is torn or still being written."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as file:
        for number, data in enumerate(file, 1):
            if not data.endswith(b"\n") and b"}\r{" in data:  # or all of it would pass for one torn line
                raise UsageError(f"{path}, line {number} has CR for line ends; save the file with LF")
            if data.strip() and (data.endswith(b"\n") or _is_json(data)):
                yield FileLine(path, number, offset, data)
            offset += len(data)


class Appender:
    """A file that only grows, and only by our hand. Opening one first cuts off a torn last line."""

    def __init__(self, path: Path) -> None:
        self._path = str(path)
        self._file = _open_mended(path)
        found = os.fstat(self._file.fileno())
        self._inode, self._size = found.st_ino, found.st_size

    def append(self, text: str) -> None:
        """Add a line of JSON. Raises `OSError` if it cannot, or if something else has changed the file."""
        self._require_unchanged()
        data = as_line(text).encode()
        self._size += len(data)
        while data:
            data = data[self._file.write(data) :]

    def sync(self) -> None:
        self._require_unchanged()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _require_unchanged(self) -> None:
        """After `git stash` or an editor's save, the open file is no longer the one in the folder."""
        found = os.stat(self._path)  # noqa: PTH116 (this runs for every reply, and pathlib would double its cost)
        if (found.st_ino, found.st_size) != (self._inode, self._size):
            raise OSError(errno.ESTALE, f"another program changed or replaced {self._path} during the run")


def _open_mended(path: Path) -> BinaryIO:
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
