"""Reference points: what known bots score with a game's panel."""

from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

from ..format.manifest import Contest, ReferenceScores
from ..keys import safe_message
from ..plan.dealer import Dealer
from .bots import partner_on, score_with

RANDOM = "bot/random"
MOST_INSTANCES = 400


def with_instances(
    known: Iterable[ReferenceScores],
    dealer: Dealer,
    contest: Contest,
    instances: Iterable[int],
    ranked: Collection[str],
) -> Iterator[ReferenceScores]:
    """A panel contest's references, with the first of these instances played where `known` lacks them.

    A bot that is among the `ranked` players needs no second row.
    """
    role, first = contest.role, sorted(instances)[:MOST_INSTANCES]
    old = {each.name: each for each in known if each.role == role}
    summaries = {f"bot/{name}": summary for name, summary in dealer.game.all_references.items()}
    for name in (name for name in summaries if name not in ranked):
        before = old.pop(name, None)
        scores, failure = dict(before.scores) if before else {}, None
        try:
            for index in set(first) - scores.keys():
                partners = [partner_on(dealer.game, index)] if contest.in_turn else dealer.game.panel
                scores[index] = fmean(score_with(dealer, name, partner, index, role) for partner in partners)
        except Exception as error:  # a third party's bot must not cost anyone their run
            scores, failure = {}, safe_message(f"{type(error).__name__}: {error}")
        yield ReferenceScores(name=name, summary=summaries[name], role=role, scores=scores, failure=failure)
    yield from old.values()
