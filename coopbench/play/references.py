"""Reference points: what known bots score with a game's panel."""

from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

from ..format.manifest import ReferenceScores
from ..keys import safe_message
from ..plan.dealer import Dealer
from .bots import bot_policy, scores_with_panel

RANDOM = "bot/random"
MOST_INSTANCES = 100


def with_instances(
    known: Iterable[ReferenceScores],
    dealer: Dealer,
    role: str | None,
    instances: Iterable[int],
    ranked: Collection[str],
) -> Iterator[ReferenceScores]:
    """A role's references, with the first of these instances played where `known` lacks them.

    `ranked` are the board's players. Where they include `bot/random`, it is no reference.
    """
    game, first = dealer.game, sorted(instances)[:MOST_INSTANCES]
    summaries = dict(game.references)
    if "random" in game.bots and RANDOM not in ranked:
        summaries = {"random": "makes legal moves at random"} | summaries
    old = {each.name: each for each in known if each.role == role}
    for name, summary in summaries.items():
        before = old.pop(f"bot/{name}", None)
        scores, failure = dict(before.scores) if before else {}, None
        try:
            for index in set(first) - scores.keys():
                scores[index] = fmean(scores_with_panel(dealer, bot_policy(game, name), [index], role))
        except Exception as error:  # a third party's bot must not cost anyone their run
            scores, failure = {}, safe_message(f"{type(error).__name__}: {error}")
        yield ReferenceScores(name=f"bot/{name}", summary=summary, role=role, scores=scores, failure=failure)
    yield from old.values()
