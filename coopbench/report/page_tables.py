"""Tables for the page, whose rows and cells lead to the episodes behind them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..contracts.metrics import Table
from ..scoring.boards import Board, Interval, Overall, OverallStanding, Standing
from . import tables
from .wording import shown

Selection = dict[str, str]


@dataclass
class Box:
    """One cell."""

    text: str
    opens: Selection | None = None
    """The episodes that a click shows."""
    heat: float | None = None
    bar: tuple[float, Interval] | None = None
    note: str = ""

    @property
    def is_figure(self) -> bool:
        """Whether it is a number with its interval, which stays on one line however long it is."""
        return re.fullmatch(r"[-+\d.]+ \([-\d.]+ to [-\d.]+\)", self.text) is not None


@dataclass
class Grid:
    """A table, and the meanings of those of its columns that have one."""

    table: Table
    meanings: dict[str, str]
    form: Literal["", "matrix", "pairs"] = ""
    """The last two are laid out otherwise on a phone."""
    rows: list[list[Box]] = field(default_factory=list)


def plain_grid(table: Table, meanings: Mapping[str, str]) -> Grid:
    """One without links. A column for a metric's part is explained by its metric."""
    names = dict.fromkeys(column if column in meanings else column.partition(".")[0] for column in table.columns)
    rows = [[Box(shown(cell)) for cell in row] for row in table.rows]
    return Grid(table, {name: meanings[name] for name in names if name in meanings}, rows=rows)


def board_grids(board: Board, number: int, meanings: Mapping[str, str]) -> Iterator[Grid]:
    """The standings, the controls, and then all the other tables. `number` is the board's place in the report."""
    where = {"board": str(number)}
    standings = _standings(tables.standings(board), board, where, meanings)
    for row, reference in zip(standings.rows[len(board.players) :], board.references, strict=True):
        row[0].note = reference.summary
    yield standings
    yield _by_player(tables.controls(board), where, meanings)
    yield _matrix(tables.by_partner(board), where)
    for table in tables.marks(board), tables.metrics(board), tables.metric_parts(board), tables.effort(board):
        yield _by_player(table, where, meanings)
    if tables.has_telling_teams(board):
        yield _teams(board, where, meanings)
    yield _pairs(tables.differences(board.differences), where, meanings)


def overall_grids(overall: Overall, boards: Mapping[str, int], meanings: Mapping[str, str]) -> Iterator[Grid]:
    """The standings, games, parts, controls and differences. `boards` has the number of each game's board."""
    standings = _standings(tables.overall_standings(overall), overall, {}, meanings)
    for grid in standings, plain_grid(tables.by_game(overall), meanings):
        for row in grid.rows[: len(overall.players)]:  # the references' episodes are not stored
            for column, box in zip(grid.table.columns, row, strict=True):
                if column in boards:
                    box.opens = {"board": str(boards[column]), "player": row[0].text}
        yield grid
    yield _by_player(tables.parts(overall), {}, {})
    yield _by_player(tables.controls(overall), {}, meanings)
    yield _pairs(tables.differences(overall.differences), {}, meanings)


def _standings(table: Table, source: Board | Overall, where: Selection, meanings: Mapping[str, str]) -> Grid:
    grid = plain_grid(table, meanings)
    players: Sequence[Standing | OverallStanding] = source.players
    for row, player in zip(grid.rows, players, strict=False):  # the references follow
        row[0].opens = where | {"player": player.name}
        if player.score is not None and player.interval:
            row[table.columns.index("95% interval")].bar = player.score, player.interval
    return grid


def _teams(board: Board, where: Selection, meanings: Mapping[str, str]) -> Grid:
    by_role, matrix, roles = tables.by_role_and_partner(board), tables.team_matrix(board), board.terms.roles
    if by_role:
        grid = _matrix(by_role, where)
        for row in grid.rows:
            for box in row:
                box.opens = box.opens and box.opens | {"role": row[1].text}
        return grid
    if matrix:
        return _matrix(matrix, where | ({"role": roles[0]} if len(set(roles)) > 1 else {}))
    grid = plain_grid(tables.team_list(board), meanings)
    for row, team in zip(grid.rows, board.teams, strict=True):
        partner = next((name for name in team.players if name != team.players[0]), team.players[0])
        row[0].opens = where | {"player": team.players[0], "partner": partner}
    return grid


def _by_player(table: Table, where: Selection, meanings: Mapping[str, str]) -> Grid:
    grid = plain_grid(table, meanings)
    for row in grid.rows:
        row[0].opens = where | {"player": row[0].text}
    return grid


def _pairs(table: Table, where: Selection, meanings: Mapping[str, str]) -> Grid:
    grid = _by_player(table, where, meanings)
    grid.form = "pairs"
    return grid


def _matrix(table: Table, where: Selection) -> Grid:
    grid = _by_player(table, where, {})
    grid.form = "matrix"
    for row, values in zip(grid.rows, table.rows, strict=True):
        for partner, box, value in zip(table.columns[1:], row[1:], values[1:], strict=True):
            if isinstance(value, float):
                box.text, box.heat = f"{value:.2f}", value
                box.opens = where | {"player": row[0].text, "partner": partner}
    return grid
