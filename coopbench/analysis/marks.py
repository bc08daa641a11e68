"""How often a player's replies have each mark, and which mark stands out."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..format.manifest import ReferenceScores
from ..format.record import MARKS, Mark, Move
from .boards import Weakness
from .sums import Summable, Sums

OF_REFUSALS: tuple[Mark, ...] = ("format", "rule")
LEAST_EXCESS = 0.01
"""A mark stands out only if its rate is this far above the routine's, and further than luck would take it."""


@dataclass
class Marks(Summable):
    """One player's, in some episodes. Those of formats 1 and 2 have none, and do not count."""

    replies: int = 0
    lines: int = 0
    """The replies that the game's story tells of. Without a story, a game has only the marks of refused replies."""
    episodes: int = 0
    total_score: float = 0
    replies_with: Counter[Mark] = field(default_factory=Counter)
    episodes_with: Counter[Mark] = field(default_factory=Counter)
    total_score_with: Sums = field(default_factory=Sums)

    def add_episode(self, moves: Sequence[Move], score: float) -> None:
        """Count an episode, given the player's own moves in it."""
        if not moves or moves[0].turn is None:
            return
        marks = [move.mark for move in moves if move.mark]
        self.replies += len(moves)
        self.lines += sum(bool(move.line) for move in moves)
        self.episodes += 1
        self.total_score += score
        self.replies_with.update(marks)
        for mark in set(marks):
            self.episodes_with[mark] += 1
            self.total_score_with[mark] += score

    def rates(self) -> dict[Mark, float]:
        """The share of its replies with each."""
        possible = MARKS if self.lines else OF_REFUSALS
        return {mark: self.replies_with[mark] / self.replies for mark in possible} if self.replies else {}

    def weakness(self, routine: ReferenceScores | None) -> Weakness | None:
        """The mark whose rate is furthest above the routine's. Even good play has some, and more in some games."""
        usual = {mark: routine.marks.get(mark, 0) / routine.replies if routine else 0 for mark in MARKS}
        excess = {mark: rate - usual[mark] for mark, rate in self.rates().items()}
        luck = {mark: 2 * math.sqrt(usual[mark] / self.replies) for mark in excess}
        standing_out = [mark for mark in excess if excess[mark] > max(LEAST_EXCESS, luck[mark])]
        if not standing_out:
            return None
        mark = max(standing_out, key=excess.__getitem__)
        episodes_with, total_with = self.episodes_with[mark], self.total_score_with[mark]
        episodes_without, total_without = self.episodes - episodes_with, max(0, self.total_score - total_with)
        return Weakness(
            mark=mark,
            routine_rate=usual[mark] if routine else None,
            episodes=episodes_with,
            score_with=total_with / episodes_with,
            score_without=total_without / episodes_without if episodes_without else None,
        )
