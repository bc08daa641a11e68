"""Paired comparisons, and the ranks that follow from them. docs/ranking.md gives the reasons and the simulations."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from .boards import FEWEST_INSTANCES, Difference, Interval
from .statistics import ALPHA, Scores

MAIN_SHARE = 0.8
"""The part of `ALPHA` for the pairs with the most instances. The rest is for all other pairs."""
POWER = 0.8
MOST_MORE = 100_000
_NOISE = 1e-9
"""A smaller difference is a rounding error."""

Pair = tuple[str, str]


@dataclass(frozen=True)
class Paired:
    """One player's score less another's in one game: a summary of one difference for each instance."""

    mean: float
    variance: float
    instances: int
    differing: float
    """The instances on which the two did not score the same."""

    @classmethod
    def of(cls, differences: Scores) -> "Paired":
        """From at least one difference."""
        variance = float(differences.var(ddof=1)) if len(differences) > 1 else 0
        return cls(float(differences.mean()), variance, len(differences), int((np.abs(differences) > _NOISE).sum()))

    def grown(self, more: int) -> "Paired":
        """What further instances would make of it, if they were like these."""
        instances = self.instances + more
        return Paired(self.mean, self.variance, instances, self.differing * instances / self.instances)

    def padded(self) -> "Paired":
        """With one more instance won outright by each side, which is Bonett and Price's adjustment."""
        instances = self.instances + 2
        squares = (self.instances - 1) * self.variance + self.instances * self.mean**2 + 2
        mean = self.mean * self.instances / instances
        return Paired(mean, squares / instances - mean**2, instances, self.differing + 2)


@dataclass(frozen=True)
class Contrast:
    """The mean of the paired differences in one or more games, with Student's test of it."""

    games: tuple[Paired, ...]

    @property
    def mean(self) -> float:
        """The difference in score."""
        return fmean(game.mean for game in self.games)

    @property
    def instances(self) -> int:
        """How many the two share, in the game where they share the fewest."""
        return min(game.instances for game in self.games)

    @property
    def is_testable(self) -> bool:
        """Whether there are enough differences to estimate their spread."""
        differing = sum(game.differing for game in self.games)
        return min(self.instances, differing) >= FEWEST_INSTANCES

    @cached_property
    def p(self) -> float:
        """The chance of so large a difference between equals."""
        if not self.is_testable or abs(self.mean) < _NOISE:
            return 1
        error, freedom = self.error()
        return float(2 * stdtr(freedom, -abs(self.mean) / error))

    def interval(self) -> Interval:
        """The 95% interval of this one difference. Where it cannot be tested, it allows for what was not yet seen."""
        contrast = self if self.is_testable else Contrast(tuple(game.padded() for game in self.games))
        error, freedom = contrast.error()
        reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
        return max(-1, contrast.mean - reach), min(1, contrast.mean + reach)

    def more_needed(self, level: float) -> int | None:
        """The further instances in each game that would give `POWER` at this level, if the difference is as seen."""

        def is_enough(more: int) -> bool:
            grown = Contrast(tuple(game.grown(more) for game in self.games))
            if not grown.is_testable:
                return False
            error, freedom = grown.error()
            return bool(abs(self.mean) >= (stdtrit(freedom, 1 - level / 2) + ndtri(POWER)) * error)

        more = bisect_left(range(MOST_MORE), True, lo=1, key=is_enough)
        return more if more < MOST_MORE else None

    def error(self) -> tuple[float, float]:
        """The standard error, and its degrees of freedom by Welch and Satterthwaite."""
        shares = [max(game.variance, _NOISE**2) / game.instances for game in self.games]
        spread = sum(share**2 / (game.instances - 1) for share, game in zip(shares, self.games, strict=True))
        return math.sqrt(sum(shares)) / len(shares), sum(shares) ** 2 / spread


class Comparisons:
    """All pairs of some players, of whom the `ranked` ones are tested against each other."""

    def __init__(
        self, best_first: Sequence[str], ranked: Sequence[str], contrast: Callable[[str, str], Contrast | None]
    ) -> None:
        found = {pair: contrast(*pair) for pair in combinations(best_first, 2)}
        self._contrasts = {pair: each for pair, each in found.items() if each}
        self._tested = {pair: each for pair, each in self._contrasts.items() if set(pair) <= set(ranked)}
        self._separated: set[Pair] = set()
        self._levels: dict[Pair, float] = {}
        """For each pair that is not separated, the p that it would have needed."""

        # Apart, so that a newcomer with few instances changes nothing between those who have many.
        most = max((each.instances for each in self._tested.values()), default=0)
        main = {pair: each for pair, each in self._tested.items() if each.instances > most / 2}
        self._test(main, MAIN_SHARE * ALPHA)
        self._test({pair: each for pair, each in self._tested.items() if pair not in main}, (1 - MAIN_SHARE) * ALPHA)

        self.ranks = dict.fromkeys(ranked, 1)
        """One more than the number of players that are shown to be better."""
        for one, other in self._separated:
            self.ranks[other if self._tested[one, other].mean > 0 else one] += 1

    def differences(self) -> tuple[Difference, ...]:
        """Every pair that has an instance in common, in the order of the players."""
        return tuple(
            Difference(
                players=pair,
                difference=contrast.mean,
                interval=contrast.interval(),
                instances=contrast.instances,
                separated=pair in self._separated if pair in self._tested else None,
                more_episodes=contrast.more_needed(self._levels[pair]) if pair in self._levels else None,
            )
            for pair, contrast in self._contrasts.items()
        )

    def _test(self, contrasts: Mapping[Pair, Contrast], alpha: float) -> None:
        """Holm's method: from the clearest difference on, each must pass at `alpha` over the number still untested."""
        clearest_first = sorted(contrasts, key=lambda pair: contrasts[pair].p)
        for place, pair in enumerate(clearest_first):
            level = alpha / (len(contrasts) - place)
            if contrasts[pair].p > level:
                self._levels |= dict.fromkeys(clearest_first[place:], level)
                return
            self._separated.add(pair)
