"""Reference points: what known bots score with the panel. They cost nothing, so they are played, not stored."""

from collections.abc import Sequence
from statistics import fmean

from ..contracts.game import Game
from ..errors import UsageError
from ..plan.dealer import Dealer
from ..play.bots import bot_policy, scores_with_panel
from ..registry import Registry
from .boards import Reference
from .ranking import RANDOM, Ranking

MOST_INSTANCES = 100


def panel_game(ranking: Ranking, registry: Registry) -> Game | None:
    """The board's game, if it is installed and the board's partners are its panel."""
    try:
        game = registry.games[f"{ranking.terms.game}@{ranking.terms.version}"]
    except UsageError:
        return None
    is_panel = set(ranking.layout.partners) == {f"bot/{name}" for name in game.panel}
    return game if is_panel and not ranking.layout.seated else None


def references(ranking: Ranking, registry: Registry) -> tuple[Sequence[Reference], Sequence[str]]:
    """A panel board's references, on the board's own instances; and a note for each that failed."""
    game, instances = panel_game(ranking, registry), ranking.instances()[:MOST_INSTANCES]
    if game is None or not instances:
        return (), ()
    found, notes = [], []
    bots = dict(game.references)
    if "random" in game.bots and RANDOM not in ranking.scores:
        bots = {"random": "makes legal moves at random"} | bots
    for name, summary in bots.items():
        try:
            dealer = Dealer.stored(ranking.tally.protocols[ranking.layout.protocol], registry)
            score = fmean(scores_with_panel(dealer, bot_policy(game, name), instances, ranking.layout.role))
        except Exception as error:  # a third party's bot must not cost anyone their board
            notes.append(f"The reference bot/{name} failed: {type(error).__name__}: {error}"[:300])
        else:
            found.append(Reference(name=f"bot/{name}", summary=summary, score=score, instances=len(instances)))
    return found, notes
