"""Sections as plain text for a terminal, and as Markdown."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from ..contracts.measures import Table
from ..text import printable
from .sections import Section
from .wording import shown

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
    return "\n".join(line.plain.rstrip() for line in Text(printable(text)).wrap(_console(), WIDTH))


def _grids(table: Table) -> Iterator[str]:
    """The table in as few grids as the width allows, each with the columns that name its rows."""
    head, *rows = ([printable(shown(cell)) for cell in row] for row in (table.columns, *table.rows))
    widths = [_width(title, cells) for title, *cells in zip(head, *rows, strict=True)]
    names = [cell_len(row[0]) for row in (head, *rows)]
    # Where a name has several rows, the second column tells them apart.
    repeated = [1] if len(head) > 2 and len({row[0] for row in rows}) < len(rows) else []
    if repeated:
        widths[1] = min(widths[1], WIDTH - _INDENT - 2 - max(widths[2:]))
    groups = _column_groups(widths, _INDENT, repeated)
    if len(groups) > 1:  # it is in pieces anyway, so short names may as well stay beside their figures
        groups = _column_groups(widths, max(width for width in (_INDENT, *names) if width <= _SHORT_NAME), repeated)
    for group in groups:
        gap = 2 if max(names) + sum(2 + widths[number] for number in group) <= WIDTH else 1
        others = sum(gap + widths[number] for number in group)
        first = max((width for width in names if width + others <= WIDTH), default=_INDENT)
        columns = [Column(width=first)]
        for number in group:
            is_numeric = all(_NUMERIC.match(row[number]) for row in rows)
            columns.append(Column(width=gap + widths[number], justify="right" if is_numeric else "left"))
        title, *lines = (_row([row[0], *(row[number] for number in group)], columns, gap) for row in (head, *rows))
        yield "\n".join([title, "─" * (first + others), *lines])


def _width(title: str, cells: list[str]) -> int:
    """A long title may take several lines."""
    for_title = max([min(cell_len(title), _WIDEST_TITLE), *map(cell_len, title.split())])
    return min(_WIDEST_CELL, max([for_title, *map(cell_len, cells)]))


def _row(cells: list[str], columns: list[Column], gap: int) -> str:
    """A name that is too long for its column gets a line of its own, so that it stays whole."""
    name, *others = cells
    is_too_long = cell_len(name) > (columns[0].width or 0)
    grid = Grid.grid(*(column.copy() for column in columns))
    texts = (Text(cell, overflow="fold", justify=each.justify) for cell, each in zip(others, columns[1:], strict=True))
    grid.add_row(Text("" if is_too_long else name), *(Padding(text, (0, 0, 0, gap)) for text in texts))
    lines = ["".join(part.text for part in line).rstrip() for line in _console().render_lines(grid)]
    return "\n".join([_wrapped(name), *lines] if is_too_long else lines)


def _column_groups(widths: list[int], first: int, repeated: list[int]) -> list[list[int]]:
    """The numbers of the columns after the first, in groups that fit beside a first column of that width."""
    groups = [[*repeated]]
    for number in range(1 + len(repeated), len(widths)):
        needed = first + sum(1 + widths[each] for each in (*groups[-1], number))
        if needed > WIDTH and groups[-1] != repeated:
            groups.append([*repeated])
        groups[-1].append(number)
    return groups


@cache
def _console() -> Console:
    return Console(width=WIDTH, legacy_windows=False)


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
