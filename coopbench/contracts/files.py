"""Reading the files that users write and save."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from .errors import UsageError


def read_text(path: str | Path) -> str:
    """Read a UTF-8 file that a user wrote, of at most 50 MB, or raise `UsageError`."""
    try:
        if Path(path).stat().st_size > 50_000_000:
            raise UsageError(f"{path} is larger than the limit of 50 MB")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_csv(path: str | Path, columns: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """For each row, where it is ("FILE, line N") and its cells in `columns`. No other column is kept.

    The header is the first line that names all the columns, in any letter case, between commas, semicolons,
    tabs or bars. Empty rows are passed over.
    """
    text, wanted = unicodedata.normalize("NFKC", read_text(path)), [_plain(column) for column in columns]
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            header = [_plain(cell) for cell in line.split(separator)]
            if set(wanted) <= set(header):
                places = dict(zip(columns, map(header.index, wanted), strict=True))
                return _rows(path, lines, start + 1, separator, places)
    raise UsageError(f"{path} has no header line with the columns {', '.join(columns)}")


def _rows(
    path: str | Path, lines: list[str], start: int, separator: str, places: dict[str, int]
) -> list[tuple[str, dict[str, str]]]:
    reader, rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True), []
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                row = {column: "".join(cells[place : place + 1]).strip() for column, place in places.items()}
                rows.append((f"{path}, line {start + reader.line_num}", row))
    except csv.Error as error:
        raise UsageError(f"{path}, line {start + reader.line_num}: {error}") from None
    return rows


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
