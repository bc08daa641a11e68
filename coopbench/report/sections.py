"""A leaderboard as headings, tables and notes, which the terminal and Markdown each lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.boards import Board, Findings, Leaderboard, Overall
from ..contracts.measures import Table
from . import tables
from .profiles import profiles
from .wording import board_headings, in_words, kinds_in_words, neighbours, overall_heading, scale

FEW_INSTANCES = 10
ON_FINISHING = ("To finish, run:", "Add a higher --max-cost")


@dataclass(frozen=True)
class Section:
    """A heading with its text, tables and notes."""

    heading: str
    text: str
    tables: Sequence[Table]
    notes: Sequence[str] = ()


def sections(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, one table for each board."""
    for board, heading in zip(_without_repeated_advice(results.boards), board_headings(results.boards), strict=True):
        yield _brief_board(board, heading) if brief else _whole_board(board, heading)
    yield from (_overall(overall, brief) for overall in results.overall)
    yield from _profiles(results, brief)
    yield from (_findings(found) for found in results.analyses if found.tables or found.notes)
    if results.notes:
        yield Section("Notes", "", (), results.notes)


def _without_repeated_advice(boards: Sequence[Board]) -> Iterator[Board]:
    """One command may finish many boards. Only the last of them gives it."""
    for number, board in enumerate(boards):
        later = {note for each in boards[number + 1 :] for note in each.notes if note.startswith(ON_FINISHING)}
        yield board.model_copy(update={"notes": tuple(note for note in board.notes if note not in later)})


def _brief_board(board: Board, heading: str) -> Section:
    notes = [f"{each.name}: {each.summary}." for each in board.references]
    if board.kinds and not board.panel:
        notes.append(kinds_in_words(board))
    played = min((each.instances for each in board.references), default=FEW_INSTANCES)
    if played < FEW_INSTANCES:
        notes.append(f"The references played only this board's instances ({played}), so they are rough.")
    for player in board.players:
        if any(model.rpartition("/")[2] not in player.name for model in player.models):
            notes.append(f"{player.name} was answered by {', '.join(player.models)}.")
    notes += [*neighbours(board), *board.notes]
    terms = f"Protocol {board.protocol}: version {board.terms.version}, seed {board.terms.seed}."
    return Section(heading, terms, [tables.standings(board), *_controls(board)], notes)


def _whole_board(board: Board, heading: str) -> Section:
    every = [
        tables.standings(board),
        tables.references(board),
        tables.controls(board),
        tables.marks(board),
        tables.by_partner(board),
        tables.metrics(board),
        tables.metric_parts(board),
        tables.effort(board),
    ]
    if tables.has_telling_teams(board):
        every.append(tables.by_role_and_partner(board) or tables.team_matrix(board) or tables.team_list(board))
    every.append(tables.differences(board.differences))
    return Section(heading, in_words(board.protocol, board.terms), list(filter(tables.is_filled, every)), board.notes)


def _overall(overall: Overall, brief: bool) -> Section:
    standings = tables.overall_standings(overall)
    if brief:
        notes = [*filter(None, [scale(overall)]), *neighbours(overall), *overall.notes]
        return Section(overall_heading(overall), "", [standings, *_controls(overall)], notes)
    every = filter(tables.is_filled, [standings, tables.controls(overall), tables.differences(overall.differences)])
    protocols = ", ".join(f"{game} {protocol}" for game, protocol in overall.protocols.items())
    return Section(overall_heading(overall), f"The mean over {protocols}.", list(every), overall.notes)


def _controls(table: Board | Overall) -> list[Table]:
    return [tables.controls(table)] if tables.has_controls(table) else []


def _profiles(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, only the answers, and none for bots."""
    if not brief:
        for each in profiles(results):
            parts = [f"{part.game}: {part.text}" for part in each.parts]
            yield Section(f"Where {each.name} loses its points", each.summary, (), parts)
    elif answers := [f"{each.name}: {each.summary}" for each in profiles(results) if not each.is_bot]:
        yield Section("Where each player loses its points", "", (), answers)


def _findings(found: Findings) -> Section:
    """An analysis's tables. Its plots are for the HTML page alone."""
    return Section(f"{found.game}: {found.name}", f"Protocol {', '.join(found.protocols)}.", found.tables, found.notes)
