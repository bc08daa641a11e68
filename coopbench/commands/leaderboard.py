"""`leaderboard`, `render`, `save_figures` and `compare`: the boards of run folders, as data, text or pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from ..errors import UsageError, require_known, unknown
from ..files import Location
from ..registry import Registry
from ..report.exports import standings_csv
from ..report.latex import latex
from ..report.plots import FigureFormat, write_figures
from ..report.wording import WIDTH
from ..scoring.boards import Comparison, Findings, Leaderboard
from ..scoring.layouts import layouts
from ..scoring.publishing import public_results
from ..scoring.tally import Tally
from ..threads import in_thread, run_blocking

Format = Literal["table", "json", "csv", "md", "latex", "html"]
FOR_PUBLISHING = ("md", "latex", "html")


def leaderboard(
    *folders: Location,
    game: str | None = None,
    analyses: bool = False,
    embedder: str | None = None,
    registry: Registry | None = None,
) -> Leaderboard:
    """Merge run folders into boards, of all their games or of one.

    With `analyses` or an `embedder`, run the games' own analyses too.
    """
    return _results(Tally(folders, registry or Registry(), game), analyses, embedder)


def public_leaderboard(folders: Sequence[Location], registry: Registry) -> Leaderboard:
    """The same with no path, address or private seed in it."""
    return _results(Tally(folders, registry, public=True, marks=False), analyses=False, embedder=None)


def render(
    *folders: Location,
    format: Format = "table",
    game: str | None = None,
    brief: bool = False,
    width: int = WIDTH,
    analyses: bool = False,
    embedder: str | None = None,
    registry: Registry | None = None,
) -> str:
    """The boards as text. `brief` keeps table and md to one table for each board; table fits `width`.

    md, latex and html are safe to publish: they hold no server's address, no path and no command.
    """
    require_known("format", format, get_args(Format))
    shows_marks = format in ("json", "csv", "html") or (format != "latex" and not brief)
    tally = Tally(folders, registry or Registry(), game, public=format in FOR_PUBLISHING, marks=shows_marks)
    if format == "html":
        return _page(tally, embedder)
    results = _results(tally, analyses, embedder)
    if format == "json":
        return results.model_dump_json(indent=1) + "\n"
    if format == "csv":
        return standings_csv(results)
    if format == "latex":
        return latex(results)
    from ..report.text import markdown, plain, sections  # rich would slow the start of every other command

    return markdown(sections(results, brief)) if format == "md" else plain(sections(results, brief), width)


def save_figures(
    *folders: Location,
    out: Location,
    format: FigureFormat = "svg",
    players: Sequence[str] = (),
    only: str = "",
    embedder: str | None = None,
    registry: Registry | None = None,
) -> list[Path]:
    """Write the report's figures into the folder `out`, and return their paths. It needs the `figures` extra.

    `players` choose the lines in figures that have many; by default, those of the best few. `only` keeps the
    figures whose heading has all its words, such as "overall scores".
    """
    require_known("format", format, get_args(FigureFormat))
    tally = Tally(folders, registry or Registry(), public=True, marks=False)
    for name in players:
        require_known("player", name, tally.player_kinds)
    page = _page(tally, embedder)
    # The browser's driver refuses a thread that has a running event loop, as a notebook's does.
    return run_blocking(in_thread(lambda: list(write_figures(page, Path(out), format, players, only))))


def compare(
    *folders: Location, new: str, old: str, margin: float, game: str | None = None, registry: Registry | None = None
) -> Comparison:
    """Test whether the player `new` is worse than `old` by more than `margin`, over its games or in `game`."""
    from ..scoring.overall import comparison
    from ..scoring.ranking import Ranking

    if not 0 <= margin < 1:
        raise UsageError(f"a margin is a difference of scores, at least 0 and under 1, such as 0.02; not {margin:g}")
    if new == old:
        raise UsageError(f"name two players, and not {new} twice")
    tally = Tally(folders, registry or Registry(), game, marks=False)
    ranked = {name for contest in tally.contests for name in contest.players}
    for name in new, old:
        if name not in tally.player_kinds:
            raise UsageError(f"{unknown('player', name, ranked)} (To compare with a reference bot, run it with -p.)")
    return comparison((Ranking(tally, layout) for layout in layouts(tally)), new, old, margin)


def _page(tally: Tally, embedder: str | None) -> str:
    from ..report.page import page

    return page(_results(tally, True, embedder), tally)


def _results(tally: Tally, analyses: bool, embedder: str | None) -> Leaderboard:
    # These need numpy and scipy, which would slow the start of every other command.
    from ..scoring.analyses import Vectors, findings
    from ..scoring.notes import board_notes
    from ..scoring.overall import overall
    from ..scoring.ranking import Ranking

    registry = tally.registry
    found: list[Findings] = []
    if embedder or (analyses and any(registry.analyses)):
        vectors = Vectors(embedder, registry)
        for analysis in registry.analyses:
            found += findings(tally, analysis, vectors)
    rankings = (Ranking(tally, layout) for layout in layouts(tally))
    boards = {ranking: ranking.board(list(board_notes(ranking))) for ranking in rankings}
    means = tuple(overall(boards))
    notes = (*tally.notes, *tally.measurer.notes())
    results = Leaderboard(boards=tuple(boards.values()), overall=means, analyses=tuple(found), notes=notes)
    return public_results(results) if tally.public else results
