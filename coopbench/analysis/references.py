"""A board's references: the edition's scores, or else those that its folders have stored."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ..play.references import MOST_INSTANCES, reference_scores, shipped_scores
from .boards import Reference
from .ranking import Ranking

NOT_STORED = "There are no references: the folder has none, and its version of the game is not installed."


def references(ranking: Ranking) -> tuple[Sequence[Reference], Sequence[str]]:
    """On a panel board's own instances; and a note for each that is missing."""
    layout, tally, instances = ranking.layout, ranking.tally, ranking.instances()[:MOST_INSTANCES]
    contest, dealer = layout.contest, tally.retelling.dealer(layout.protocol)
    if not (layout.panel and contest and instances) or ranking.terms.control:
        return (), ()
    stored = [each for each in tally.references[layout.protocol] if each.is_for(contest)]
    if dealer and not stored:  # as in formats 1 and 2, or after Ctrl-C
        stored = reference_scores(dealer, contest, instances)
    if not stored:
        return (), [] if dealer or layout.protocol in tally.about else [NOT_STORED]

    summaries = {each.name: each.summary for each in stored}
    if dealer:
        summaries = {f"bot/{name}": summary for name, summary in dealer.game.all_references.items()}
    failures = {each.name: each.failure for each in stored if each.failure}
    notes = [f"The reference {name} failed: {failure}" for name, failure in failures.items()]
    found = []
    for name, summary in summaries.items():
        seen: defaultdict[int, set[float]] = defaultdict(set)
        for index, score in (pair for each in stored if each.name == name for pair in each.scores.items()):
            seen[index].add(score)
        seen |= {index: {score} for index, score in shipped_scores(layout.protocol, contest).get(name, {}).items()}
        scores = [score for index in instances for score in seen[index]]
        if any(len(seen[index]) > 1 for index in instances):
            notes.append(f"The reference {name} is left out: it has changed, and the folders disagree on its scores.")
        elif scores and name not in ranking.scores:
            found.append(Reference(name=name, summary=summary, score=fmean(scores), instances=len(scores)))
    return sorted(found, key=lambda each: -each.score), notes
