"""Self and Told, in one game or as the mean of several. docs/explain.md gives the reasons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from .boards import Interval
from .comparisons import Contrast, paired
from .statistics import Sample, Scores, overall_interval, score_interval


@dataclass(frozen=True)
class Controls:
    """One player's in one game."""

    alone: Scores
    """Its scores with itself."""
    told: Sample | None
    """Its score when told, less that when not."""


def gain(one: Scores | None, other: Scores | None) -> Sample | None:
    """One less the other, on the instances that both have. Each has a score for every instance, or NaN."""
    if one is None or other is None:
        return None
    width = min(len(one), len(other))
    both = np.array([one[:width], other[:width]])
    one, other = both[:, ~np.isnan(both).any(axis=0)]
    return paired(one - other, float(one.mean()), float(other.mean())) if len(one) else None


def explained(games: Sequence[Controls], score: float | None, interval: Interval | None) -> dict[str, Any]:
    """The fields of `Explained` that every game has, for a player with this score."""
    fields: dict[str, Any] = {}
    alone = [game.alone for game in games]
    if all(map(len, alone)):
        fields["self_play"] = round(fmean(each.mean() for each in alone), 12)
        fields["self_play_interval"] = overall_interval(alone) if len(alone) > 1 else score_interval(alone[0])
    told = Contrast.if_all_known([game.told for game in games])
    if told and score is not None and interval:
        # The controls may have fewer instances than the score. Adding the gain keeps their luck out of Told.
        low, high = told.interval()
        value = min(1, max(0, score + told.value))
        below = math.hypot(score - interval[0], told.value - low)
        above = math.hypot(interval[1] - score, high - told.value)
        fields |= {"told": value, "told_interval": (max(0, value - below), min(1, value + above))}
        fields["told_gain_interval"] = low, high
    return fields
