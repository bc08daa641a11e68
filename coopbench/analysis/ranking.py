"""`leaderboard`: the way in to this package. numpy and scipy load only when it is called."""

from ..records.folder import Location
from ..registry import Registry
from .cells import layouts
from .measuring import Measurer
from .results import Findings, Leaderboard
from .tally import Tally


def leaderboard(
    *folders: Location, analyses: bool = False, embedder: str | None = None, registry: Registry | None = None
) -> Leaderboard:
    """Merge run folders into boards. With `analyses` or an `embedder`, run the games' own analyses too."""
    registry = registry or Registry()
    return rank(Tally(folders, Measurer(registry.metrics)), analyses, embedder, registry)


def rank(tally: Tally, analyses: bool, embedder: str | None, registry: Registry) -> Leaderboard:
    from .boards import Ranking, overall
    from .embedding import Vectors
    from .findings import findings

    found: list[Findings] = []
    if analyses or embedder:
        vectors = Vectors(embedder, registry)
        found = [each for analysis in registry.analyses for each in findings(tally, analysis, vectors)]
    rankings = [Ranking(tally, layout) for layout in layouts(tally)]
    absent = sorted({terms.game for terms in tally.protocols.values() if terms.game not in registry.games})
    return Leaderboard(
        boards=tuple(ranking.board() for ranking in rankings),
        overall=tuple(overall(rankings)),
        analyses=tuple(found),
        notes=(
            *tally.notes,
            *tally.measurer.notes(),
            *(f"The game {game} is not installed, so its own metrics are missing." for game in absent),
        ),
    )
