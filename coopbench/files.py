"""Files other than run folders: those that users write, those that are written for them, and the cache."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import UsageError
from .text import printable

if TYPE_CHECKING:
    from sqlite3 import Connection

Location = str | os.PathLike[str]
LARGEST_FILE = 50_000_000

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
# A spreadsheet takes these characters for the start of a formula, unless an apostrophe comes first. Opened with
# another separator, it also starts a cell after each semicolon, tab or line end, quoted or not.
_FORMULA_START = re.compile(r'(?:^|[;\t\n])(?=[\s"]*[=+@-])')


def shipped(name: str) -> Path:
    """A folder of ours, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def read_text(path: str | Path) -> str:
    """Read a UTF-8 file that a user wrote, of at most 50 MB, or raise `UsageError`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)  # a pipe or a device has no size to ask for
        if len(content) > LARGEST_FILE:
            raise UsageError(f"{path} is larger than the limit of 50 MB")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def replace_text(path: Path, parts: Iterable[str]) -> None:
    """Give `path` a new content. After a crash or an error, it has all of the old one or all of the new."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_csv(path: str | Path, columns: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """For each row, where it is ("FILE, line N") and its cells in `columns`. No other column is kept.

    The header is the first line that names all the columns, in any letter case, between commas, semicolons,
    tabs or bars. Empty rows are passed over.
    """
    lines = io.StringIO(unicodedata.normalize("NFKC", read_text(path))).readlines()
    for number, line in enumerate(lines[:MOST_TITLE_LINES], 1):
        for separator in SEPARATORS:
            header = [_plain(cell) for cell in line.split(separator)]
            if all(_plain(column) in header for column in columns):
                places = {column: header.index(_plain(column)) for column in columns}
                return _rows(path, lines, number, separator, places)
    raise UsageError(f"{path} has no header line with the columns {', '.join(columns)}")


def _rows(
    path: str | Path, lines: list[str], start: int, separator: str, places: dict[str, int]
) -> list[tuple[str, dict[str, str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                row = {column: cells[place].strip() if place < len(cells) else "" for column, place in places.items()}
                rows.append((f"{path}, line {start + reader.line_num}", row))
    except csv.Error as error:
        raise UsageError(f"{path}, line {start + reader.line_num}: {error}") from None
    return rows


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def csv_line(cells: Iterable[object]) -> str:
    """One row, in which no text can be taken for a formula."""
    inert = (_FORMULA_START.sub(r"\g<0>'", printable(cell)) if isinstance(cell, str) else cell for cell in cells)
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(inert)
    return line.getvalue()


class WordCache:
    """The answers of one `source`, by word, in `NAME.sqlite` in the user's cache folder.

    An answer is a number, text or bytes. Threads and processes can share the cache.
    """

    def __init__(self, name: str, table: str, source: str) -> None:
        if not table.isidentifier():
            raise ValueError(f"{table!r} cannot name a table")
        self._name, self._table, self._source = name, table, source

    def get(self, words: Collection[str]) -> dict[str, Any]:
        """The answers that are kept for any of `words`."""
        # The columns go by position, since the caches that users have name them in different ways.
        query = (
            f"WITH kept (source, word, answer) AS (SELECT * FROM {self._table}) "
            f"SELECT word, answer FROM kept WHERE source = ? AND word IN ({','.join('?' * len(words))})"
        )
        with self._open() as database:
            return dict(database.execute(query, [self._source, *words]))

    def put(self, answers: Mapping[str, Any]) -> None:
        """Keep `answers`, in place of any earlier ones for those words."""
        rows = [(self._source, word, answer) for word, answer in answers.items()]
        with self._open() as database:
            database.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator["Connection"]:
        import sqlite3

        from platformdirs import user_cache_path

        path = user_cache_path("coopbench", ensure_exists=True) / f"{self._name}.sqlite"
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute(
                f"CREATE TABLE IF NOT EXISTS {self._table} (source, word, answer, PRIMARY KEY (source, word))"
            )
            yield database
