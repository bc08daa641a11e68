"""A leaderboard as headings, tables and notes, which the terminal and Markdown each lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from ..analysis.boards import Board, Findings, Leaderboard, Overall
from ..contracts.measures import Table
from ..play.symptoms import is_another_model
from . import tables
from .wording import board_headings, in_words, overall_heading, what_would_separate

MOST_OPEN_PAIRS = 2


@dataclass(frozen=True)
class Section:
    """A heading with its text, tables and notes."""

    heading: str
    text: str
    tables: Sequence[Table]
    notes: Sequence[str] = ()


def sections(results: Leaderboard, brief: bool) -> Iterator[Section]:
    """With `brief`, one table for each board."""
    for board, heading in zip(results.boards, board_headings(results.boards), strict=True):
        yield _brief_board(board, heading) if brief else _whole_board(board, heading)
    yield from (_overall(overall, brief) for overall in results.overall)
    yield from (_findings(found) for found in results.analyses if found.tables or found.notes)
    if results.notes:
        yield Section("Notes", "", (), results.notes)


def _brief_board(board: Board, heading: str) -> Section:
    notes = [f"{each.name}: {each.summary}." for each in board.references]
    for player in board.players:
        if any(is_another_model(model, [player.name]) for model in player.models):
            notes.append(f"{player.name} was answered by {', '.join(player.models)}.")
    terms = f"Protocol {board.protocol}: version {board.terms.version}, seed {board.terms.seed}."
    return Section(heading, terms, [tables.standings(board)], [*notes, *_open_pairs(board), *board.notes])


def _whole_board(board: Board, heading: str) -> Section:
    every = [
        tables.standings(board),
        tables.references(board),
        tables.by_partner(board),
        tables.metrics(board),
        tables.metric_parts(board),
        tables.effort(board),
        tables.team_matrix(board) or tables.team_list(board),
        tables.differences(board.differences),
    ]
    return Section(heading, in_words(board.protocol, board.terms), list(filter(tables.is_filled, every)), board.notes)


def _overall(overall: Overall, brief: bool) -> Section:
    standings = tables.overall_standings(overall)
    if brief:
        return Section(overall_heading(overall), "", [standings], [*_open_pairs(overall), *overall.notes])
    every = filter(tables.is_filled, [standings, tables.differences(overall.differences)])
    protocols = ", ".join(f"{game} {protocol}" for game, protocol in overall.protocols.items())
    return Section(overall_heading(overall), f"The mean over {protocols}.", list(every), overall.notes)


def _open_pairs(table: Board | Overall) -> Iterator[str]:
    """A sentence for each of the first few neighbours that are not separated, unless both are bots."""
    bots = {player.name for player in table.players if player.kind == "bot"}
    neighbours = {pair for pair in pairwise(player.name for player in table.players) if not bots.issuperset(pair)}
    found = (each for each in table.differences if each.players in neighbours and each.separated is False)
    for each in islice(found, MOST_OPEN_PAIRS):
        yield f"{' and '.join(each.players)} are not separated. {what_would_separate(each)}"


def _findings(found: Findings) -> Section:
    """An analysis's tables. Its plots are for the HTML page alone."""
    return Section(f"{found.game}: {found.name}", f"Protocol {', '.join(found.protocols)}.", found.tables, found.notes)
