"""Sections as plain text for a terminal, and as Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from ..contracts.measures import Table
from ..text import printable
from .sections import Section
from .wording import parts_of, shown

WIDTH = 80
_WIDEST_CELL = 38
_WIDEST_TITLE = 20
_SHORT_NAME = 24
_INDENT = 6
"""The width of the first column where its names have lines of their own."""
_NUMERIC = re.compile(r"[-+$]?\d|(-|ref.|unknown|too many)$")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])")


def plain(sections: Iterable[Section]) -> str:
    """Text for a terminal of 80 columns."""
    blocks = []
    for section in sections:
        heading = _wrapped(section.heading)
        blocks.append(f"{heading}\n{'=' * min(WIDTH, len(heading))}\n{_wrapped(section.text)}".rstrip())
        for table in section.tables:
            parts = (_wrapped(table.title), "\n\n".join(_grids(table)), _wrapped(table.caption))
            blocks.append("\n".join(filter(None, parts)))
        # A command stays on one line, so that it can be copied.
        notes = (printable(note) if ": coopbench " in note else _wrapped(note) for note in section.notes)
        blocks.append("\n".join(notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _wrapped(text: str) -> str:
    return "\n".join(_broken(printable(text), WIDTH))


def _broken(text: str, width: int) -> list[str]:
    """Lines that end between words where they can, then at the joints of a name, and only then anywhere."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        for part in [word] if cell_len(word.rstrip()) <= width else parts_of(word):
            for piece in [part] if cell_len(part.rstrip()) <= width else chop_cells(part, width):
                if cell_len((lines[-1] + piece).rstrip()) > width:
                    lines.append("")
                lines[-1] += piece
    return [line.rstrip() for line in lines]


def _grids(table: Table) -> Iterator[str]:
    """The table in as few grids as the width allows, each with the columns that name its rows."""
    head, *rows = ([printable(shown(cell)) for cell in row] for row in (table.columns, *table.rows))
    widths = []
    for title, *cells in zip(head, *rows, strict=True):
        widest = max(cell_len(text) for text in [*cells, *_broken(title, _WIDEST_TITLE)])
        widths.append(min(_WIDEST_CELL, widest))
    names = [cell_len(row[0]) for row in (head, *rows)]
    is_numeric = [all(_NUMERIC.match(row[number]) for row in rows) for number in range(len(head))]
    is_numeric[0] = False

    gap = _gap(names, widths[1:])
    # Where a name has several rows, the second column tells them apart.
    repeated = [1] if len(head) > 2 and len({row[0] for row in rows}) < len(rows) else []
    if repeated:
        widths[1] = min(widths[1], WIDTH - _INDENT - 2 * gap - max(widths[2:]))
    groups = _column_groups(widths, gap, _INDENT, repeated)
    if len(groups) > 1:  # it is in pieces anyway, so short names may as well stay beside their figures
        short = max(width for width in (_INDENT, *names) if width <= _SHORT_NAME)
        groups = _column_groups(widths, gap, short, repeated)
    for group in groups:
        others = sum(gap + widths[number] for number in group)
        first = max((width for width in names if width + others <= WIDTH), default=_INDENT)
        columns = [(0, first), *((number, widths[number]) for number in group)]
        lines = [*_row(head, columns, is_numeric, gap), "─" * (first + others)]
        for row in rows:
            lines += _row(row, columns, is_numeric, gap)
        yield "\n".join(lines)


def _gap(names: list[int], widths: list[int]) -> int:
    """Two spaces between columns, or one if that keeps more rows on one line, or the table in one piece."""

    def fitting(gap: int) -> int:
        return sum(first + sum(gap + width for width in widths) <= WIDTH for first in (*names, _INDENT))

    return 1 if fitting(1) > fitting(2) else 2


def _row(cells: list[str], columns: list[tuple[int, int]], is_numeric: list[bool], gap: int) -> Iterator[str]:
    """A name that is too long for its column gets a line of its own, so that it stays whole."""
    if cell_len(cells[0]) > columns[0][1]:
        yield _wrapped(cells[0])
        cells = ["", *cells[1:]]
    for texts in zip_longest(*(_broken(cells[number], width) for number, width in columns), fillvalue=""):
        padded = []
        for text, (number, width) in zip(texts, columns, strict=True):
            padding = " " * (width - cell_len(text))
            padded.append(padding + text if is_numeric[number] else text + padding)
        yield (" " * gap).join(padded).rstrip()


def _column_groups(widths: list[int], gap: int, first: int, repeated: list[int]) -> list[list[int]]:
    """The numbers of the columns after the first, in groups that fit beside a first column of that width."""
    groups = [[*repeated]]
    for number in range(1 + len(repeated), len(widths)):
        needed = first + sum(gap + widths[each] for each in (*groups[-1], number))
        if needed > WIDTH and groups[-1] != repeated:
            groups.append([*repeated])
        groups[-1].append(number)
    return groups


def markdown(sections: Iterable[Section]) -> str:
    """Markdown in which names and notes cannot become mark-up."""
    blocks = []
    for section in sections:
        blocks += [f"## {_escaped(section.heading)}", _escaped(section.text)]
        for table in section.tables:
            head, *rows = ([_escaped(shown(cell)) for cell in row] for row in (table.columns, *table.rows))
            lines = (f"| {' | '.join(row)} |" for row in (head, ["---"] + ["--:"] * (len(head) - 1), *rows))
            blocks += [table.title and f"### {_escaped(table.title)}", "\n".join(lines), _escaped(table.caption)]
        blocks.append("\n".join(f"- {_escaped(note)}" for note in section.notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", " "))
