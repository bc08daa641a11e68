"""Paired comparisons: of two players, and the ranks that follow; and of one player with references, and under Told.

docs/ranking.md gives the reasons and the simulations.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy.special import ndtri

from ..format.manifest import FEWEST_INSTANCES
from .boards import Change, Difference, GateVerdict, Interval
from .intervals import ALPHA, NOISE, Mean, Sample, Scores, overall_interval, score_interval

UNDECIDED = "its place depends on the episodes that its provider refused"
POWER = 0.8
MOST_MORE = 100_000
CLEARLY = 4
"""Standard errors. A ratio to a smaller gain would have no sound interval."""

Pair = tuple[str, str]
Paired = Callable[[str, str], Sample | None]
"""From two players to their `paired` difference in one game, if they share an instance."""


def paired(differences: Scores, one: float, other: float) -> Sample:
    """One player's score less another's in a game, from that on each instance and from their two scores.

    What has not been seen is an instance on which one fails outright, or the other wins outright.
    """
    return Sample.of(differences, worst=-max(other, 1 - one), best=max(one, 1 - other))


@dataclass(frozen=True)
class Contrast(Mean):
    """The mean of two players' `paired` differences in one or more games."""

    @classmethod
    def if_all_known(cls, games: Sequence[Sample | None]) -> "Contrast | None":
        """None if any game has no differences, since the others would pass for the whole."""
        known = tuple(filter(None, games))
        return cls(known) if len(known) == len(games) else None

    @property
    def instances(self) -> int:
        """How many the two share, in the game where they share the fewest."""
        return min(game.instances for game in self.games)

    @cached_property
    def chance(self) -> float:
        """That of so large a difference between equals; 1 if there are too few instances to say."""
        return self.p() if self.instances >= FEWEST_INSTANCES and abs(self.value) > NOISE else 1

    def interval(self) -> Interval:
        """The 95% interval of this one difference. Too few instances get an outright win for each side in each game."""
        if self.instances >= FEWEST_INSTANCES:
            low, high = super().interval()
        else:
            padded = Mean(tuple(game.plus(-1).plus(1) for game in self.games))
            low, high = padded.bound(ALPHA / 2), padded.bound(1 - ALPHA / 2)
        below, above = self.slack
        return max(-1, low - below), min(1, high + above)

    @property
    def slack(self) -> tuple[float, float]:
        """How much lower or higher it would be, had the episodes that a provider refused been won."""
        return fmean(game.below for game in self.games), fmean(game.above for game in self.games)

    def survives_refusals(self, level: float) -> bool:
        """Whether it passes at this level even if the player that is behind had won its refused episodes."""
        below, above = self.slack
        least = self.shifted(-below if self.value > 0 else above)
        return least.value * self.value > 0 and least.chance <= level

    def change(self) -> Change:
        return Change(difference=self.value, interval=self.interval(), instances=self.instances)

    def shifted(self, by: float) -> "Contrast":
        """As if the first player had scored so much more on every instance."""
        games = (replace(each, mean=each.mean + by, worst=each.worst + by, best=each.best + by) for each in self.games)
        return Contrast(tuple(games))

    def verdict(self, margin: float) -> GateVerdict:
        """Whether the first player is shown to be worse by more than a margin, or shown not to be."""
        low, high = self.interval()
        if self.instances < FEWEST_INSTANCES or low <= -margin <= high:
            return "undecided"
        return "no worse" if low > -margin else "worse"

    def more_needed(self, level: float) -> int | None:
        """The further instances in each game that would give `POWER` at this level, if the difference is as seen."""
        sign = 1 if self.value > 0 else -1

        def is_enough(more: int) -> bool:
            if self.instances + more < FEWEST_INSTANCES:
                return False
            grown = Mean(tuple(game.grown(more) for game in self.games))
            luck = float(ndtri(POWER)) * grown.error()[0]
            quantile = level / 2 if sign > 0 else 1 - level / 2
            return all(sign * each.bound(quantile) >= luck for each in grown.with_unseen(is_worst=sign > 0))

        more = bisect_left(range(MOST_MORE), True, lo=1, key=is_enough)
        return more if more < MOST_MORE else None


class Comparisons:
    """All pairs of some players, of whom the `ranked` ones are tested against each other. Both are best first."""

    def __init__(self, best_first: Sequence[str], ranked: Sequence[str], games: Sequence[Paired]) -> None:
        found = {pair: Contrast.if_all_known([game(*pair) for game in games]) for pair in combinations(best_first, 2)}
        self._contrasts = {pair: each for pair, each in found.items() if each}
        self.undecided: set[str] = set()
        """The players that are left unranked, since only their refused episodes show them to be worse than another."""
        while True:
            ranked = [name for name in ranked if name not in self.undecided]
            self._tested = {pair: each for pair, each in self._contrasts.items() if set(pair) <= set(ranked)}
            self._separated, self._level = self._holm()
            doubtful = [pair for pair, at in self._separated.items() if not self._tested[pair].survives_refusals(at)]
            if not doubtful:
                break
            self.undecided.update(self._better_first(pair)[1] for pair in doubtful)
        better_first = list(map(self._better_first, self._separated))
        wins, losses = Counter(better for better, _ in better_first), Counter(worse for _, worse in better_first)
        self.ranks = {name: 1 + losses[name] for name in ranked}
        """One more than the number of players shown to be better."""
        self.worst_ranks = {name: len(ranked) - wins[name] for name in ranked}
        """The last place that is not taken by a player shown to be worse."""

    def differences(self) -> tuple[Difference, ...]:
        """Every pair that has an instance in common, in the order of the players."""
        unsettled = self._tested.keys() - self._separated.keys()
        return tuple(
            Difference(
                players=pair,
                **dict(contrast.change()),
                separated=pair in self._separated if pair in self._tested else None,
                more_episodes=contrast.more_needed(self._level) if pair in unsettled else None,
            )
            for pair, contrast in self._contrasts.items()
        )

    def _better_first(self, pair: Pair) -> Pair:
        return pair if self._tested[pair].value > 0 else (pair[1], pair[0])

    def _holm(self) -> tuple[dict[Pair, float], float]:
        """From the clearest difference on, each must pass at `ALPHA` over the number still untested.

        Returns the pairs that pass, each with that level; and the level that the others would have needed.
        """
        passed: dict[Pair, float] = {}
        for pair in sorted(self._tested, key=lambda pair: (self._tested[pair].chance, pair)):
            level = ALPHA / (len(self._tested) - len(passed))
            if self._tested[pair].chance > level:
                return passed, level
            passed[pair] = level
        return passed, ALPHA


def gain(one: Scores | None, other: Scores | None) -> Sample | None:
    """One less the other, on the instances that both have. Each has a score for every instance, or NaN."""
    if one is None or other is None:
        return None
    width = min(len(one), len(other))
    both = np.array([one[:width], other[:width]])
    one, other = both[:, ~np.isnan(both).any(axis=0)]
    return paired(one - other, float(one.mean()), float(other.mean())) if len(one) else None


def over_baseline(games: Sequence[Sample | None]) -> dict[str, Any]:
    """The fields of `OverBaseline`, if every game has one."""
    found = Contrast.if_all_known(games)
    return {"over_baseline": round(found.value, 12), "over_baseline_interval": found.interval()} if found else {}


def adaptation(player: Scores, baseline: Scores, adaptive: Scores, slack: float) -> dict[str, Any]:
    """A `Row`'s Adaptation. Each has a score for every instance, or NaN.

    It is a ratio of two mean gains, so each instance's part in it is found by the delta method.
    """
    width = min(len(player), len(baseline))
    gains = np.array([player[:width], adaptive[:width]]) - baseline[:width]
    own, ideal = gains[:, ~np.isnan(gains).any(axis=0)]
    if len(own) < FEWEST_INSTANCES or ideal.mean() <= CLEARLY * ideal.std(ddof=1) / math.sqrt(len(ideal)):
        return {}
    ratio = float(own.mean() / ideal.mean())
    parts = ratio + (own - ratio * ideal) / ideal.mean()
    low, high = Mean((Sample.of(parts, worst=ratio - 1, best=ratio + 1),)).interval()
    return {"adaptation": round(ratio, 12), "adaptation_interval": (low, high + slack / float(ideal.mean()))}


def explained(
    alone: Sequence[Scores], gains: Sequence[Sample | None], score: float | None, interval: Interval | None
) -> dict[str, Any]:
    """A `Row`'s Self and Told, from each game's scores with itself and gain from a briefing, if every game has them."""
    fields: dict[str, Any] = {}
    if all(map(len, alone)):
        fields["self_play"] = round(fmean(each.mean() for each in alone), 12)
        fields["self_play_interval"] = overall_interval(alone) if len(alone) > 1 else score_interval(alone[0])
    told = Contrast.if_all_known(gains)
    if told and score is not None and interval:
        # The controls may have fewer instances than the score. Adding the gain keeps their luck out of Told.
        low, high = told.interval()
        value = min(1, max(0, score + told.value))
        below = math.hypot(score - interval[0], told.value - low)
        above = math.hypot(interval[1] - score, high - told.value)
        fields |= {"told": value, "told_interval": (max(0, value - below), min(1, value + above))}
        fields["told_gain_interval"] = low, high
    return fields
