"""The mean over games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ..plan.players import PANEL
from ..registry import Registry
from .boards import Overall, OverallStanding
from .ranking import Ranking
from .references import panel_game
from .statistics import Contrast, pooled_interval, ranks, score_interval


def overall(rankings: Sequence[Ranking], registry: Registry) -> Iterator[Overall]:
    """A table for each set of partners that several games share, where the games' panels count as one set.

    A game brings its fullest board.
    """
    by_partners: defaultdict[tuple[str, ...], dict[str, Ranking]] = defaultdict(dict)
    for ranking in sorted(rankings, key=lambda ranking: (-len(ranking.ranks), -ranking.terms.version)):
        if not ranking.layout.seated and not ranking.layout.role:
            partners = (PANEL,) if panel_game(ranking, registry) else ranking.layout.partners
            by_partners[partners].setdefault(ranking.terms.game, ranking)
    for partners, by_game in by_partners.items():
        games = dict(sorted(by_game.items()))
        players = tuple(_standings(games))
        if len(games) > 1 and players:
            named = {ranking.layout.partners for ranking in games.values()}
            protocols = {game: ranking.layout.protocol for game, ranking in games.items()}
            yield Overall(partners=named.pop() if len(named) == 1 else partners, protocols=protocols, players=players)


def _standings(games: dict[str, Ranking]) -> Iterator[OverallStanding]:
    def contrast(one: str, other: str) -> Contrast | None:
        parts = list(filter(None, (ranking.contrast(one, other) for ranking in games.values())))
        return Contrast.pooled(parts) if len(parts) == len(games) else None

    names = sorted(set.intersection(*(set(ranking.ranks) for ranking in games.values())))
    scores = {name: {game: ranking.scores[name] for game, ranking in games.items()} for name in names}
    best_first = sorted(names, key=lambda name: -fmean(scores[name].values()))
    for name, rank in ranks(best_first, contrast).items():
        own = list(scores[name].values())
        interval = pooled_interval(own, [score_interval(ranking.values[name]) for ranking in games.values()])
        yield OverallStanding(name=name, rank=rank, score=fmean(own), interval=interval, games=scores[name])
