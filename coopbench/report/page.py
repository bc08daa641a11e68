"""The report as one HTML file, which opens offline."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from ..analysis.boards import Board, Findings, Leaderboard, Overall
from ..analysis.pairings import layouts
from ..analysis.tally import Tally, TeamTally
from ..contracts.measures import Plot
from ..registry import Registry
from ..text import printable
from . import plots
from .columns import MEANINGS, meanings
from .episodes import Episodes
from .grids import Grid, board_grids, overall_grids, plain_grid
from .reading import Reader
from .tables import is_filled
from .verdict import answers, headline
from .wording import board_headings, in_words, kinds_in_words, overall_heading, parts_of, protocol_titles

ASSETS = Path(__file__).parent / "assets"
SCRIPTS = ("tables.js", "drawing.js", "figures.js", "episodes.js")


@dataclass(frozen=True)
class Article:
    """One board or analysis. `subject` says what its figures are of, when they are saved apart from the page."""

    heading: str
    subject: str
    text: str
    notes: Sequence[str]
    standings: Grid | None
    plots: Sequence[Plot]
    folded_grids: Sequence[Grid]
    folded_plots: Sequence[Plot] = ()


def page(results: Leaderboard, tally: Tally, registry: Registry) -> str:
    """The whole page, with its style, its scripts and a sample of the episodes inside it."""
    headings = board_headings(results.boards)
    boards_of: defaultdict[TeamTally, list[int]] = defaultdict(list)
    for number, layout in enumerate(layouts(tally)):  # which gave the boards, in this order
        for team in layout.teams():
            boards_of[team].append(number)
    reader = Reader(tally.protocols, registry)
    games, samples = [], []
    for name in dict.fromkeys(board.game for board in results.boards):
        own = {team: numbers for team, numbers in boards_of.items() if tally.protocols[team.protocol].game == name}
        samples.append(Episodes(tally, own, reader))
        games.append(
            {
                "name": name,
                "summary": _summary(name, tally, registry),
                "articles": list(_game_articles(name, results, headings, tally)),
                "sample": samples[-1],
            }
        )

    first = headline(results)
    best_first = [*(first[1].players if first else ()), *(each for board in results.boards for each in board.players)]
    return _template().render(
        notes=results.notes,
        subject=first and first[0],
        answers=list(answers(first[1])) if first else [],
        overall=[_overall_article(each, results.boards) for each in results.overall],
        games=games,
        has_panel=any(board.panel for board in results.boards),
        about={
            "players": list(dict.fromkeys([*(player.name for player in best_first), *tally.kinds])),
            "boards": headings,
            "sampled": any(len(sample.episodes) < sample.total for sample in samples),
        },
        plotly=_plotly(),
        style=(ASSETS / "page.css").read_text("utf-8"),
        script="\n".join((ASSETS / name).read_text("utf-8") for name in SCRIPTS),
    )


def _summary(game: str, tally: Tally, registry: Registry) -> str:
    own = (key for key, terms in tally.protocols.items() if terms.game == game)
    stored = (tally.about[key].summary for key in own if key in tally.about)
    return next(stored, "") or next((each.summary for each in registry.games if each.name == game), "")


def _game_articles(game: str, results: Leaderboard, headings: Sequence[str], tally: Tally) -> Iterator[Article]:
    explained: dict[str, str] = {}
    for number, board in enumerate(results.boards):
        if board.game == game:
            explained = meanings(board.terms, tally.measurer.summaries[board.protocol])
            yield _board_article(board, number, headings[number], explained)
    own = {column: meaning for column, meaning in explained.items() if column not in MEANINGS}
    titles = protocol_titles(results.boards)
    for found in results.analyses:
        if found.game == game:
            yield _findings_article(found, ", ".join(titles[each] for each in found.protocols if each in titles), own)


def _board_article(board: Board, number: int, heading: str, explained: Mapping[str, str]) -> Article:
    standings, *others = board_grids(board, number, explained)
    partners = f"Partners: {kinds_in_words(board) or ', '.join(board.partners) + '.'} " if board.panel else ""
    return Article(
        heading=heading,
        subject=heading,
        text=partners + in_words(board.protocol, board.terms),
        notes=board.notes,
        standings=standings,
        plots=[plots.profiles(board)],
        folded_grids=[grid for grid in others if is_filled(grid.table)],
        folded_plots=[plots.against_cost(board, [board]), plots.scores(board)],
    )


def _overall_article(overall: Overall, boards: Sequence[Board]) -> Article:
    numbers = {board.game: number for number, board in enumerate(boards) if _is_part(board, overall)}
    explained = MEANINGS | {"Score": "from 0 to 1, the mean over the games"}
    standings, differences = overall_grids(overall, numbers, explained)
    return Article(
        heading=overall_heading(overall),
        subject=f"{overall_heading(overall)} ({', '.join(overall.protocols)})",
        text="",
        notes=overall.notes,
        standings=standings,
        plots=[plots.against_cost(overall, [boards[number] for number in numbers.values()])],
        folded_grids=[differences] if is_filled(differences.table) else [],
        folded_plots=[plots.scores(overall)],
    )


def _is_part(board: Board, overall: Overall) -> bool:
    has_its_partners = board.partners == overall.partners or (board.panel and overall.panel)
    return overall.protocols.get(board.game) == board.protocol and has_its_partners and not (board.role or board.seated)


def _findings_article(found: Findings, title: str, explained: Mapping[str, str]) -> Article:
    protocols = ", ".join(found.protocols)
    return Article(
        heading=f"Analysis: {found.name}, in {title}",
        subject=f"{title}, protocol {protocols}",
        text=f"Protocol {protocols}.",
        notes=found.notes,
        standings=None,
        plots=found.plots,
        folded_grids=[plain_grid(table, explained) for table in found.tables],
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
    return Markup(" ").join(Markup("<wbr>").join(parts_of(word)) for word in printable(text).split(" "))


def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())
