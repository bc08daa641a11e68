"""A leaderboard as headings, tables and notes: in plain text for a terminal, and in Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from ..contracts.metrics import Table
from ..scoring.boards import Board, Comparison, Leaderboard, Overall
from ..text import printable
from . import tables, wording
from .summaries import profiles

FEW_INSTANCES = 10
ON_FINISHING = ("To finish, run:", "Raise --max-cost")

NARROWEST = 60
_WIDEST_CELL = 38
_WIDEST_TITLE = 20
_SHORT_NAME = 24
_INDENT = 6
"""The width of the first column where its names have lines of their own."""
_NUMERIC = re.compile(r"[-+$]?\d|(-|ref.|unknown|too many)$")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Section:
    """A heading with its text, tables and notes. A table with no rows is not shown."""

    heading: str
    text: str
    tables: Sequence[Table]
    notes: Sequence[str] = ()


def sections(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, one table for each board."""
    headings = wording.board_headings(results.boards)
    for board, heading in zip(_without_repeated_advice(results.boards), headings, strict=True):
        yield _brief_board(board, heading) if brief else _whole_board(board, heading)
    for table in tables.by_setting(results.boards):
        yield Section(table.title, "", [table.model_copy(update={"title": ""})])
    if legend := _legend(results.boards):
        yield Section("The reference bots (ref.)", "", (), legend)
    yield from (_overall(overall, brief) for overall in results.overall)
    yield from _profiles(results, brief)
    for found in results.analyses:
        if found.tables or found.notes:  # its plots are for the HTML page alone
            terms = f"Configuration {', '.join(found.protocols)}."
            yield Section(f"{found.game}: {found.name}", terms, found.tables, found.notes)
    if results.notes:
        yield Section("Notes", "", (), results.notes)


def _without_repeated_advice(boards: Sequence[Board]) -> Iterator[Board]:
    """One command may finish many boards. Only the last of them gives it."""
    for number, board in enumerate(boards):
        later = {note for each in boards[number + 1 :] for note in each.notes if note.startswith(ON_FINISHING)}
        yield board.model_copy(update={"notes": tuple(note for note in board.notes if note not in later)})


def _legend(boards: Sequence[Board]) -> list[str]:
    """What each reference is, said once. It names the games only where they describe it differently."""
    described: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for board in boards:
        for each in board.references:
            described[each.name][each.summary].add(board.game)
    return sorted(
        f"{name} {summary}." if len(summaries) == 1 else f"{name}, in {', '.join(sorted(games))}, {summary}."
        for name, summaries in described.items()
        for summary, games in summaries.items()
    )


def _brief_board(board: Board, heading: str) -> Section:
    notes = []
    if any(player.adaptation is not None for player in board.players):
        notes.append(f"Adaptation is {tables.MEANINGS['Adaptation']}.")
    if board.kinds and not board.panel:
        notes.append(wording.kinds_in_words(board))
    played = min((each.instances for each in board.references), default=FEW_INSTANCES)
    if played < FEW_INSTANCES:
        notes.append(f"The references played only this board's instances ({played}), so they are rough.")
    for player in board.players:
        if any(model.rpartition("/")[2] not in player.name for model in player.models):
            notes.append(
                f"The server calls {player.name} {', '.join(player.models)}. If you expected that, all is well."
            )
    notes += [*wording.real_models(board), *wording.neighbours(board), *board.notes]
    terms = f"Configuration {board.protocol}: version {board.terms.version}, seed {board.terms.seed}."
    return Section(heading, terms, [tables.standings(board), tables.cross_play(board), *_controls(board)], notes)


def _whole_board(board: Board, heading: str) -> Section:
    every = [
        tables.standings(board),
        tables.controls(board),
        tables.cross_play(board) if board.is_cross_play else tables.by_partner(board),
        *tables.details(board),
        tables.teams(board),
        tables.differences(board.differences),
    ]
    terms, notes = wording.protocol_in_words(board.protocol, board.terms), [*wording.real_models(board), *board.notes]
    return Section(heading, terms, every, notes)


def _overall(overall: Overall, brief: bool) -> Section:
    heading = wording.overall_heading(overall)
    main = [tables.overall_standings(overall), tables.by_game(overall), tables.parts(overall)]
    if brief:
        notes = [*filter(None, [wording.scale(overall)]), *wording.neighbours(overall), *overall.notes]
        return Section(heading, "", [*main, *_controls(overall)], notes)
    every = [*main, tables.controls(overall), tables.differences(overall.differences)]
    protocols = ", ".join(f"{game} {protocol}" for game, protocol in overall.protocols.items())
    return Section(heading, f"The mean over {protocols}.", every, overall.notes)


def _controls(table: Board | Overall) -> list[Table]:
    return [tables.controls(table)] if tables.has_controls(table) else []


def _profiles(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, only the answers, and none for bots."""
    if not brief:
        for each in profiles(results):
            parts = [f"{part.board.game}: {part.text}" for part in each.parts]
            yield Section(f"Profile of {each.name}", each.summary, (), parts)
    elif rivals := [each for each in profiles(results) if each.parts[0].player.kind != "bot"]:
        yield Section("Profiles", "", (), [f"{each.name}: {each.summary}" for each in rivals])


def gate(comparison: Comparison) -> Section:
    """The difference in each game and overall, and the verdict."""
    counts = {game: each.instances for game, each in comparison.games.items()}
    changes = comparison.games | ({"Overall": comparison.overall} if comparison.overall else {})
    rows = [
        (name, f"{each.difference:+z.3f}", wording.span(each.interval, 3), counts.get(name))
        for name, each in changes.items()
    ]
    table = Table(title="", columns=("Game", "Difference", "95% interval", "Instances"), rows=tuple(rows))
    new, bar = comparison.new, f"{comparison.margin:g} below {comparison.old}"
    verdict = {
        "no worse": f"Pass: the data shows that {new} scores at most {bar}.",
        "worse": f"Fail: the data shows that {new} scores more than {bar}.",
        "undecided": f"Undecided: the data cannot tell whether {new} scores more than {bar}.",
    }[comparison.verdict]
    if comparison.more_episodes:
        verdict += f" To decide it, raise each game's --episodes by about {comparison.more_episodes:,}."
    return Section(f"{new} less {comparison.old}", "", [table], [*comparison.notes, verdict])


def plain(sections: Iterable[Section], width: int = wording.WIDTH) -> str:
    blocks, width = [], max(NARROWEST, width)
    for section in sections:
        heading = _wrapped(section.heading, width)
        blocks.append(f"{heading}\n{'=' * min(width, len(heading))}\n{_wrapped(section.text, width)}".rstrip())
        for table in (each for each in section.tables if each.rows):
            parts = (_wrapped(table.title, width), "\n\n".join(_grids(table, width)), _wrapped(table.caption, width))
            blocks.append("\n".join(filter(None, parts)))
        # A command stays on one line, so that it can be copied.
        notes = (printable(note) if ": coopbench " in note else _wrapped(note, width) for note in section.notes)
        blocks.append("\n".join(notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _wrapped(text: str, room: int) -> str:
    return "\n".join(line.plain.rstrip() for line in Text(printable(text)).wrap(_console(room), room))


def _grids(table: Table, room: int) -> Iterator[str]:
    """The table in as few grids as the width allows, each with the columns that name its rows."""
    head, *rows = ([printable(wording.shown(cell)) for cell in row] for row in (table.columns, *table.rows))
    widths = [_width(title, cells) for title, *cells in zip(head, *rows, strict=True)]
    names = [cell_len(row[0]) for row in (head, *rows)]
    # Where a name has several rows, the second column tells them apart.
    repeated = [1] if len(head) > 2 and len({row[0] for row in rows}) < len(rows) else []
    if repeated:
        widths[1] = min(widths[1], room - _INDENT - 2 - max(widths[2:]))
    groups = _column_groups(widths, _INDENT, repeated, room)
    if len(groups) > 1:  # it is in pieces anyway, so short names may as well stay beside their figures
        short = max(width for width in (_INDENT, *names) if width <= _SHORT_NAME)
        groups = _column_groups(widths, short, repeated, room)
    for group in groups:
        gap = 2 if max(names) + sum(2 + widths[number] for number in group) <= room else 1
        others = sum(gap + widths[number] for number in group)
        first = max((width for width in names if width + others <= room), default=_INDENT)
        columns = [Column(width=first)]
        for number in group:
            is_numeric = all(_NUMERIC.match(row[number]) for row in rows)
            columns.append(Column(width=gap + widths[number], justify="right" if is_numeric else "left"))
        filled = (row for row in rows if group is groups[0] or any(row[number] != "-" for number in group))
        pieces = ([row[0], *(row[number] for number in group)] for row in (head, *filled))
        title, *lines = (_row(piece, columns, gap, room) for piece in pieces)
        yield "\n".join([title, "─" * (first + others), *lines])


def _width(title: str, cells: list[str]) -> int:
    """A long title may take several lines."""
    for_title = max([min(cell_len(title), _WIDEST_TITLE), *map(cell_len, title.split())])
    return min(_WIDEST_CELL, max([for_title, *map(cell_len, cells)]))


def _row(cells: list[str], columns: list[Column], gap: int, room: int) -> str:
    """A name that is too long for its column gets a line of its own, so that it stays whole."""
    name, *others = cells
    is_too_long = cell_len(name) > (columns[0].width or 0)
    grid = Grid.grid(*(column.copy() for column in columns))
    texts = (Text(cell, overflow="fold", justify=each.justify) for cell, each in zip(others, columns[1:], strict=True))
    grid.add_row(Text("" if is_too_long else name), *(Padding(text, (0, 0, 0, gap)) for text in texts))
    lines = ["".join(part.text for part in line).rstrip() for line in _console(room).render_lines(grid)]
    return "\n".join([_wrapped(name, room), *lines] if is_too_long else lines)


def _column_groups(widths: list[int], first: int, repeated: list[int], room: int) -> list[list[int]]:
    """The numbers of the columns after the first, in groups that fit beside a first column of that width."""
    groups = [[*repeated]]
    for number in range(1 + len(repeated), len(widths)):
        needed = first + sum(1 + widths[each] for each in (*groups[-1], number))
        if needed > room and groups[-1] != repeated:
            groups.append([*repeated])
        groups[-1].append(number)
    return groups


@cache
def _console(room: int) -> Console:
    return Console(width=room, legacy_windows=False)


def markdown(sections: Iterable[Section]) -> str:
    """Markdown in which names and notes cannot become mark-up."""
    blocks = []
    for section in sections:
        blocks += [f"## {_escaped(section.heading)}", _escaped(section.text)]
        for table in (each for each in section.tables if each.rows):
            head, *rows = ([_escaped(wording.shown(cell)) for cell in row] for row in (table.columns, *table.rows))
            lines = (f"| {' | '.join(row)} |" for row in (head, ["---"] + ["--:"] * (len(head) - 1), *rows))
            blocks += [table.title and f"### {_escaped(table.title)}", "\n".join(lines), _escaped(table.caption)]
        blocks.append("\n".join(f"- {_escaped(note)}" for note in section.notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", " "))
