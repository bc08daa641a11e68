"""A board's references, from the scores that its folders have stored."""

from collections.abc import Sequence
from statistics import fmean

from ..errors import UsageError
from ..format.manifest import ReferenceScores
from ..plan.dealer import Dealer
from ..play.references import MOST_INSTANCES, with_instances
from ..registry import Registry
from .boards import Reference
from .ranking import Ranking

NOT_STORED = "There are no references: this run's format stored none, and its version of the game is not installed."


def references(ranking: Ranking, registry: Registry) -> tuple[Sequence[Reference], Sequence[str]]:
    """On a panel board's own instances; and a note for each that is missing."""
    layout, tally, instances = ranking.layout, ranking.tally, ranking.instances()[:MOST_INSTANCES]
    if not (layout.panel and layout.contest and instances):
        return (), ()
    if layout.contest.in_turn:
        stored = [each for each in tally.references[layout.protocol] if each.is_for(layout.contest)]
    else:  # an older format, in which every anchor played every instance
        try:
            dealer = Dealer.stored(tally.protocols[layout.protocol], registry)
        except UsageError:
            return (), [NOT_STORED]
        stored = list(with_instances((), dealer, layout.contest, instances, ranking.scores))
    found, notes = [], []
    for name in dict.fromkeys(each.name for each in stored):
        parts = [each for each in stored if each.name == name]
        notes += [f"The reference {name} failed: {each.failure}" for each in parts if each.failure][:1]
        scores = _on(instances, parts)
        if scores and name not in ranking.scores:
            found.append(Reference(name=name, summary=parts[0].summary, score=fmean(scores), instances=len(scores)))
    return sorted(found, key=lambda each: -each.score), notes


def _on(instances: Sequence[int], parts: Sequence[ReferenceScores]) -> list[float]:
    """One bot's scores, which several folders may each have some of."""
    merged = {index: score for part in parts for index, score in part.scores.items()}
    return [merged[index] for index in instances if index in merged]
