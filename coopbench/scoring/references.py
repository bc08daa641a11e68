"""The reference bots of a panel board: their score on each instance, and the baseline's marks."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

import numpy as np

from ..engine.bots import BASELINE, MOST_INSTANCES, play_out, reference_scores, reference_teams, shipped_scores
from ..engine.episode import script_of
from ..format.manifest import Contest, ReferenceScores
from ..format.record import Mark
from .boards import Reference
from .intervals import Scores
from .layouts import Layout
from .metrics import Marks
from .tally import Tally

NOT_STORED = "There are no references: the folder has none, and its version of the game is not installed."
MARKED_INSTANCES = 24


class References:
    """Those of one board, on the instances of each of its players. Any other than a panel board has none."""

    def __init__(self, tally: Tally, layout: Layout, played: Iterable[Sequence[int]]) -> None:
        self._tally, self._protocol = tally, layout.protocol
        self._dealer = tally.retelling.dealer(layout.protocol)
        self._contest = layout.contest if layout.panel and not tally.protocols[layout.protocol].control else None
        self._summaries: dict[str, str] = {}
        self._scores: dict[str, dict[int, float]] = {}
        self._marks: dict[int, Marks] = {}
        self.notes: list[str] = []
        """One for each that is missing."""
        instances = {index for own in played for index in own[:MOST_INSTANCES]}
        if self._contest and instances:
            self._gather(self._contest, instances)

    def on(self, instances: Sequence[int]) -> list[Reference]:
        """Each one's score on the first of some instances, the best first."""
        found = []
        for name, known in self._scores.items():
            scores = [known[index] for index in instances[:MOST_INSTANCES] if index in known]
            if scores:
                summary = self._summaries[name]
                found.append(Reference(name=name, summary=summary, score=fmean(scores), instances=len(scores)))
        return sorted(found, key=lambda each: -each.score)

    def by_instance(self, name: str, instances: Sequence[int]) -> Scores:
        """By the instance's number, one's score on the first of these, and otherwise NaN."""
        known, first = self._scores.get(name, {}), instances[:MOST_INSTANCES]
        scores = np.full(1 + max(first, default=0), np.nan)
        scores[list(first)] = [known.get(index, np.nan) for index in first]
        return scores

    def baseline_marks(self, instances: Sequence[int]) -> dict[Mark, float]:
        """Its moves are not stored, so the installed game plays the first few of these instances again."""
        if BASELINE not in self._scores or not self._tally.has_marks:
            return {}
        return Marks.of(map(self._marks_on, instances[:MARKED_INSTANCES])).rates()

    def _marks_on(self, index: int) -> Marks:
        if index not in self._marks and self._dealer and self._contest:
            self._marks[index] = Marks()
            for team in reference_teams(self._dealer, self._contest, index):
                episode = play_out(self._dealer, index, [partner or BASELINE for partner in team])
                for move in script_of(episode).annotate(episode.outcome):
                    if team[move.seat] is None:
                        self._marks[index].add(move.mark, bool(move.line))
        return self._marks.get(index, Marks())

    def _gather(self, contest: Contest, instances: Collection[int]) -> None:
        stored = self._stored(contest, instances)
        if not stored and not self._dealer and self._protocol not in self._tally.about:
            self.notes.append(NOT_STORED)
        self._summaries = {each.name: each.summary for each in stored}
        if self._dealer:
            self._summaries = {f"bot/{name}": summary for name, summary in self._dealer.game.all_references.items()}
        failures = {each.name: each.failure for each in stored if each.failure}
        self.notes += (f"The reference {name} failed: {failure}" for name, failure in failures.items())

        shipped = shipped_scores(self._protocol, contest)
        for name in self._summaries:
            seen: defaultdict[int, set[float]] = defaultdict(set)
            for index, score in (pair for each in stored if each.name == name for pair in each.scores.items()):
                seen[index].add(score)
            seen |= {index: {score} for index, score in shipped.get(name, {}).items()}
            if any(len(seen[index]) > 1 for index in instances):
                why = "it has changed, and the folders disagree on its scores"
                self.notes.append(f"The reference {name} is left out: {why}.")
            elif scores := {index: score for index in instances for score in seen[index]}:
                self._scores[name] = scores

    def _stored(self, contest: Contest, instances: Collection[int]) -> list[ReferenceScores]:
        """An installed game plays those that no folder has, as in formats 1 and 2, or after Ctrl-C."""
        stored = [each for each in self._tally.references[self._protocol] if each.is_for(contest)]
        missing = set(instances).difference(*(each.scores for each in stored))
        return stored + (reference_scores(self._dealer, contest, missing) if self._dealer and missing else [])
