"""`leaderboard` and `render`: the boards of run folders, as data or as text."""

from typing import Literal, get_args

from ..analysis.boards import Findings, Leaderboard
from ..analysis.metrics import Measurer
from ..analysis.pairings import layouts
from ..analysis.tally import Tally
from ..errors import unknown
from ..files.text import Location
from ..registry import Registry
from ..report.exports import standings_csv
from ..report.sections import sections
from ..report.text import markdown, plain

Format = Literal["table", "json", "csv", "md", "html"]


def leaderboard(
    *folders: Location, analyses: bool = False, embedder: str | None = None, registry: Registry | None = None
) -> Leaderboard:
    """Merge run folders into boards. With `analyses` or an `embedder`, run the games' own analyses too."""
    registry = registry or Registry()
    return _results(Tally(folders, Measurer(registry.metrics)), analyses, embedder, registry)


def render(
    *folders: Location,
    format: Format = "table",
    brief: bool = False,
    analyses: bool = False,
    embedder: str | None = None,
    registry: Registry | None = None,
) -> str:
    """What `coopbench leaderboard` prints. `brief` keeps table and md to the ranks and headline metrics."""
    if format not in get_args(Format):
        raise unknown("format", format, get_args(Format))
    registry = registry or Registry()
    tally = Tally(folders, Measurer(registry.metrics))
    results = _results(tally, analyses or format == "html", embedder, registry)
    if format == "html":
        from ..report.page import page

        return page(results, tally, registry)
    if format == "json":
        return results.model_dump_json(indent=1) + "\n"
    if format == "csv":
        return standings_csv(results)
    lay_out = markdown if format == "md" else plain
    return lay_out(sections(results, brief))


def _results(tally: Tally, analyses: bool, embedder: str | None, registry: Registry) -> Leaderboard:
    # These need numpy and scipy, which would slow the start of every other command.
    from ..analysis.analyses import findings
    from ..analysis.overall import overall
    from ..analysis.ranking import Ranking
    from ..analysis.references import references
    from ..analysis.vectors import Vectors

    found: list[Findings] = []
    if analyses or embedder:
        vectors = Vectors(embedder, registry)
        for analysis in registry.analyses:
            found += findings(tally, analysis, vectors)
    rankings = [Ranking(tally, layout) for layout in layouts(tally)]
    absent = sorted({terms.game for terms in tally.protocols.values() if terms.game not in registry.games})
    return Leaderboard(
        boards=tuple(ranking.board(*references(ranking, registry)) for ranking in rankings),
        overall=tuple(overall(rankings, registry)),
        analyses=tuple(found),
        notes=(
            *tally.notes,
            *tally.measurer.notes(),
            *(f"The game {game} is not installed, so its own metrics are missing." for game in absent),
        ),
    )
