"""CSV: read as spreadsheets save it, and written so that text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import UsageError
from ..text import printable
from .text import read_text

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
# A spreadsheet takes these characters for the start of a formula, unless an apostrophe comes first. Opened with
# another separator, it also starts a cell after each semicolon, tab or line end, quoted or not.
_FORMULA_START = re.compile(r'(?:^|[;\t\n])(?=[\s"]*[=+@-])')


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
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return _FORMULA_START.sub(r"\g<0>'", printable(cell))
