"""The report as one HTML file, which opens offline. The rows and cells of its tables lead to their episodes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ..contracts.metrics import Plot, Table
from ..scoring.boards import Board, Findings, Interval, Leaderboard, Overall
from ..scoring.layouts import layouts
from ..scoring.tally import Tally, TeamTally
from ..text import printable
from . import plots, tables, wording
from .page_replays import Episodes
from .summaries import answers, completeness, headline, profiles
from .tables import MARK_MEANINGS, MEANINGS

SIZE, LEAST_ROOM = 13_000_000, 2_000_000
"""Bytes. The episodes get what the rest of the page leaves of the first, but at least the second."""
ASSETS = Path(__file__).parent / "assets"
STYLES = ("cards", "page", "replay")
SCRIPTS = ("cards", "tables", "drawing", "figures", "replay", "episodes")

Selection = dict[str, str]
Form = Literal["", "matrix", "pairs"]
"""The last two are laid out otherwise on a phone."""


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
    form: Form = ""
    rows: list[list[Box]] = field(default_factory=list)


@dataclass(frozen=True)
class Article:
    """One board or analysis. `subject` says what its figures are of, when they are saved apart from the page."""

    heading: str
    subject: str
    text: str
    notes: Sequence[str]
    grids: Sequence[Grid]
    plots: Sequence[Plot]
    folded_grids: Sequence[Grid]
    folded_plots: Sequence[Plot] = ()


def page(results: Leaderboard, tally: Tally) -> str:
    headings = wording.board_headings(results.boards)
    boards_of: defaultdict[TeamTally, list[int]] = defaultdict(list)
    for number, layout in enumerate(layouts(tally)):  # which gave the boards, in this order
        for team in layout.every_team():
            boards_of[team].append(number)
    summaries = {board.game: board.summary for board in results.boards}
    games = [
        {"name": name, "summary": summary, "articles": list(_game_articles(name, results, headings, tally))}
        for name, summary in summaries.items()
    ]
    subject, first = headline(results) or (None, None)
    best_first = [player.name for table in filter(None, [first, *results.boards]) for player in table.players]
    verdicts, teams = list(answers(first)) if first else [], tally.teams.values()
    whole = completeness(sum(team.planned for team in teams), sum(team.planned - team.missing for team in teams))
    render = partial(
        _template().render,
        notes=results.notes,
        subject=subject,
        answers=[*verdicts[:2], whole, *verdicts[2:]],
        overall=[_overall_article(each, results.boards) for each in results.overall],
        profiles=list(profiles(results)),
        games=games,
        has_panel=any(board.panel for board in results.boards),
        about={
            "players": list(dict.fromkeys([*best_first, *tally.player_kinds])),
            "ranked": list(dict.fromkeys(best_first)),
            "boards": headings,
            "marks": MARK_MEANINGS,
        },
        plotly=get_plotlyjs(),
        style="\n".join((ASSETS / f"{name}.css").read_text("utf-8") for name in STYLES),
        script="\n".join((ASSETS / f"{name}.js").read_text("utf-8") for name in SCRIPTS),
    )
    room = max(LEAST_ROOM, SIZE - len(render(samples={}).encode()))
    return render(samples=_samples(tally, boards_of, room))


def _samples(tally: Tally, boards_of: Mapping[TeamTally, list[int]], room: int) -> dict[str, Episodes]:
    """The games share the room. Those with the fewest replies go first, and leave what they do not need."""
    by_game: defaultdict[str, dict[TeamTally, list[int]]] = defaultdict(dict)
    for team, numbers in boards_of.items():
        by_game[tally.protocols[team.protocol].game][team] = numbers

    def replies(game: str) -> int:
        return sum(effort.statuses.total() for team in by_game[game] for effort in team.effort.values())

    samples: dict[str, Episodes] = {}
    for game in sorted(by_game, key=replies):
        left = room - sum(sample.size for sample in samples.values())
        samples[game] = Episodes(tally, by_game[game], left // (len(by_game) - len(samples)))
    return samples


def _game_articles(game: str, results: Leaderboard, headings: Sequence[str], tally: Tally) -> Iterator[Article]:
    explained: dict[str, str] = {}
    for table in tables.by_setting([board for board in results.boards if board.game == game]):
        yield Article(table.title, "", "", (), [_plain_grid(table.model_copy(update={"title": ""}), {})], (), ())
    for number, board in enumerate(results.boards):
        if board.game == game:
            explained = tables.meanings(board.terms, tally.measurer.summaries[board.protocol])
            yield _board_article(board, number, headings[number], explained)
    own = {column: meaning for column, meaning in explained.items() if column not in MEANINGS}
    titles = wording.protocol_titles(results.boards)
    for found in results.analyses:
        if found.game == game:
            yield _findings_article(found, ", ".join(titles[each] for each in found.protocols if each in titles), own)


def _board_article(board: Board, number: int, heading: str, explained: Mapping[str, str]) -> Article:
    where = {"board": str(number)}
    standings = _standings(tables.standings(board), board, where, explained)
    for row, reference in zip(standings.rows[len(board.players) :], board.references, strict=True):
        row[0].note = reference.summary
    unfolded, folded = [standings], list(_details(board, where, explained))
    controls = _by_player(tables.controls(board), where, explained)
    (unfolded if tables.has_controls(board) else folded).append(controls)
    partners = wording.kinds_in_words(board) or f"{', '.join(board.partners)}."
    opening = f"Partners: {partners} " if board.panel or board.kinds else ""
    return Article(
        heading=heading,
        subject=heading,
        text=opening + wording.protocol_in_words(board.protocol, board.terms),
        notes=[*board.notes, *wording.real_models(board)],
        grids=unfolded,
        plots=[*([plots.cross_play(board), plots.gaps(board)] if board.is_cross_play else []), plots.profiles(board)],
        folded_grids=folded,
        folded_plots=[plots.against_cost(board, [board]), plots.scores(board)],
    )


def _overall_article(overall: Overall, boards: Sequence[Board]) -> Article:
    numbers = {board.game: number for number, board in enumerate(boards) if _is_part(board, overall)}
    games = {game: f"its score in this game. {boards[number].summary}".rstrip(". ") for game, number in numbers.items()}
    explained = MEANINGS | games | {"Score": "from 0 to 1, the mean over the games"}
    standings = _standings(tables.overall_standings(overall), overall, {}, explained)
    by_game = _plain_grid(tables.by_game(overall), explained)
    for player, *boxes in by_game.rows[: len(overall.players)]:  # the references' episodes are not stored
        player.opens = {"player": player.text}
        for game, box in zip(overall.protocols, boxes, strict=True):
            box.opens = {"board": str(numbers[game]), "player": player.text}
    controls = [_by_player(tables.controls(overall), {}, explained)] if tables.has_controls(overall) else []
    return Article(
        heading=wording.overall_heading(overall),
        subject=f"{wording.overall_heading(overall)} ({', '.join(overall.protocols)})",
        text="",
        notes=[*overall.notes, *wording.real_models(overall)],
        grids=[standings, by_game, _by_player(tables.parts(overall), {}, {}), *controls],
        plots=[plots.against_cost(overall, [boards[number] for number in numbers.values()])],
        folded_grids=[_by_player(tables.differences(overall.differences), {}, explained, "pairs")],
        folded_plots=[plots.scores(overall)],
    )


def _is_part(board: Board, overall: Overall) -> bool:
    has_its_partners = board.partners == overall.partners or (board.panel and overall.panel)
    return overall.protocols.get(board.game) == board.protocol and has_its_partners and not (board.role or board.seated)


def _findings_article(found: Findings, title: str, explained: Mapping[str, str]) -> Article:
    protocols = ", ".join(found.protocols)
    return Article(
        heading=f"Analysis: {found.name}, in {title}",
        subject=f"{title}, configuration {protocols}",
        text=f"Configuration {protocols}.",
        notes=found.notes,
        grids=[],
        plots=found.plots,
        folded_grids=[_plain_grid(table, explained) for table in found.tables],
    )


def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,  # not what is marked as safe
    )
    templates.filters["breakable"] = _breakable
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html")


def _breakable(text: str) -> Markup:
    """With a chance to break the line at each joint of a name."""
    return Markup(" ").join(Markup("<wbr>").join(wording.parts_of(word)) for word in printable(text).split(" "))


def _plain_grid(table: Table, meanings: Mapping[str, str]) -> Grid:
    """One without links. A column for a metric's part is explained by its metric."""
    names = dict.fromkeys(column if column in meanings else column.partition(".")[0] for column in table.columns)
    rows = [[Box(wording.shown(cell)) for cell in row] for row in table.rows]
    return Grid(table, {name: meanings[name] for name in names if name in meanings}, rows=rows)


def _details(board: Board, where: Selection, meanings: Mapping[str, str]) -> Iterator[Grid]:
    yield _matrix(tables.by_partner(board), where)
    yield from (_by_player(table, where, meanings) for table in tables.details(board))
    yield _teams(board, where, meanings)
    yield _by_player(tables.differences(board.differences), where, meanings, "pairs")


def _standings(table: Table, source: Board | Overall, where: Selection, meanings: Mapping[str, str]) -> Grid:
    grid = _plain_grid(table, meanings)
    for row, player in zip(grid.rows, source.players, strict=False):  # the references follow
        row[0].opens = where | {"player": player.name}
        if player.score is not None and player.interval:
            row[table.columns.index("95% interval")].bar = player.score, player.interval
    return grid


def _teams(board: Board, where: Selection, meanings: Mapping[str, str]) -> Grid:
    table = tables.teams(board)
    if "Seats" not in table.columns:
        grid = _matrix(table, where)
        for row in grid.rows:
            role = row[1].text if "Role" in table.columns else board.terms.roles[0]
            for box in row:
                box.opens = box.opens and box.opens | {"role": role}
        return grid
    grid = _plain_grid(table, meanings)
    for row, team in zip(grid.rows, board.teams, strict=True):
        partner = next((name for name in team.players if name != team.players[0]), team.players[0])
        row[0].opens = where | {"player": team.players[0], "partner": partner}
    return grid


def _by_player(table: Table, where: Selection, meanings: Mapping[str, str], form: Form = "") -> Grid:
    grid = replace(_plain_grid(table, meanings), form=form)
    for row in grid.rows:
        row[0].opens = where | {"player": row[0].text}
    return grid


def _matrix(table: Table, where: Selection) -> Grid:
    grid = _by_player(table, where, {}, "matrix")
    for row, values in zip(grid.rows, table.rows, strict=True):
        for partner, box, value in zip(table.columns[1:], row[1:], values[1:], strict=True):
            if isinstance(value, float):
                box.text, box.heat = f"{value:.2f}", value
                box.opens = where | {"player": row[0].text, "partner": partner}
    return grid
