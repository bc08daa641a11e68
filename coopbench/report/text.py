"""Sections as plain text for a terminal, and as Markdown."""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator

from ..contracts.measures import Table
from ..text import printable
from .sections import Section, shown

WIDTH = 80
_LONGEST_NAME = 38
_GAP = 2
_NUMERIC = re.compile(r"[-+$]?\d|-$")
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
    return textwrap.fill(printable(text), WIDTH, break_on_hyphens=False)


def _grids(table: Table) -> Iterator[str]:
    """The table in as many grids as the width needs, each with the first column."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Column
    from rich.table import Table as Grid
    from rich.text import Text

    rows = [[printable(shown(cell)) for cell in row] for row in (table.columns, *table.rows)]
    widths = [min(_LONGEST_NAME, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for group in _column_groups(widths):
        columns = []
        for number in group:
            is_numeric = all(_NUMERIC.match(row[number]) for row in rows[1:])
            column = Column(Text(rows[0][number]), width=widths[number], overflow="fold")
            column.justify = "right" if is_numeric else "left"
            columns.append(column)
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for row in rows[1:]:
            grid.add_row(*(Text(row[number]) for number in group))
        out = io.StringIO()
        Console(file=out, width=WIDTH, color_system=None, force_jupyter=False).print(grid)
        yield "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def _column_groups(widths: list[int]) -> list[list[int]]:
    """The columns' numbers, in groups that fit the width. Each group starts with column 0."""
    groups, used = [[0]], widths[0]
    for number, width in enumerate(widths[1:], 1):
        if used + _GAP + width > WIDTH:
            groups.append([0])
            used = widths[0]
        groups[-1].append(number)
        used += _GAP + width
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
