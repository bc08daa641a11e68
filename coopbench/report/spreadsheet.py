"""CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable

from ..contracts.data import printable


def csv_line(cells: Iterable[object]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A spreadsheet takes these characters for the start of a formula, unless an apostrophe comes first.
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)
