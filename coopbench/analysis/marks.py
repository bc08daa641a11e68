"""How often a player's replies have each mark, and which mark stands out."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..format.manifest import ReferenceScores
from ..format.record import MARKS, Mark, Move
from .boards import Weakness
from .effort import Sums

OF_REFUSALS: tuple[Mark, ...] = ("format", "rule")
LEAST_EXCESS = 0.01
"""A mark stands out only if its rate is this far above the routine's, and further than luck would take it."""


@dataclass
class Marks:
    """One player's, in some episodes. Those of formats 1 and 2 have none, and do not count."""

    replies: int = 0
    has_story: bool = False
    """Without one, a game has only the marks of refused replies."""
    counts: Counter[Mark] = field(default_factory=Counter)
    episodes: Counter[Mark | None] = field(default_factory=Counter)
    """Those with each mark, and under None all of them."""
    scores: Sums = field(default_factory=Sums)
    """The sums of those episodes' scores. All of them are under the empty name."""

    def add_episode(self, moves: Sequence[Move], score: float) -> None:
        """Count an episode, given the player's own moves in it."""
        if not moves or moves[0].turn is None:
            return
        marks = [move.mark for move in moves if move.mark]
        self.replies += len(moves)
        self.has_story |= any(move.line for move in moves)
        self.counts.update(marks)
        for mark in (None, *set(marks)):
            self.episodes[mark] += 1
            self.scores[mark or ""] += score

    @classmethod
    def of(cls, parts: Iterable["Marks"]) -> "Marks":
        """Those in several teams together."""
        total = cls()
        for part in parts:
            total.replies += part.replies
            total.has_story |= part.has_story
            total.counts += part.counts
            total.episodes += part.episodes
            total.scores = Sums.of([total.scores, part.scores])
        return total

    def rates(self) -> dict[Mark, float]:
        """The share of its replies with each."""
        possible = MARKS if self.has_story else OF_REFUSALS
        return {mark: self.counts[mark] / self.replies for mark in possible} if self.replies else {}

    def weakness(self, routine: ReferenceScores | None) -> Weakness | None:
        """The mark whose rate is furthest above the routine's. Even good play has some, and more in some games."""
        usual = {mark: routine.marks.get(mark, 0) / routine.replies if routine else 0 for mark in MARKS}
        excess = {mark: rate - usual[mark] for mark, rate in self.rates().items()}
        luck = {mark: 2 * math.sqrt(usual[mark] / self.replies) for mark in excess}
        standing_out = [mark for mark in excess if excess[mark] > max(LEAST_EXCESS, luck[mark])]
        if not standing_out:
            return None
        mark = max(standing_out, key=excess.__getitem__)
        others = self.episodes[None] - self.episodes[mark]
        return Weakness(
            mark=mark,
            routine_rate=usual[mark] if routine else None,
            episodes=self.episodes[mark],
            score_with=self.scores[mark] / self.episodes[mark],
            score_without=max(0, self.scores[""] - self.scores[mark]) / others if others else None,
        )
