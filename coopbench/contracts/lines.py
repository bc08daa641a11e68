"""A line of means for a `Plot`, which says how much stands behind it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

FEWEST_VALUES = 3
DECIMALS = 4


def mean_line(name: str, samples: Mapping[int, Sequence[float]] | Mapping[float, Sequence[float]]) -> dict[str, Any]:
    """A Plotly trace through the mean of the values at each x, with a band of one standard error and their number.

    A point with fewer than three values would be a spike of noise, so it is left out, unless no point has three.
    Name the line for a player, or for several joined by " + ", and readers can choose it by player.
    """
    fewest = max(1, min(FEWEST_VALUES, max(map(len, samples.values()), default=0)))
    kept = {x: values for x, values in sorted(samples.items()) if len(values) >= fewest}
    means, errors, counts = [], [], [len(values) for values in kept.values()]
    for values in kept.values():
        mean = math.fsum(values) / len(values)
        variance = math.fsum((value - mean) ** 2 for value in values) / max(1, len(values) - 1)
        means.append(round(mean, DECIMALS))
        errors.append(round(math.sqrt(variance / len(values)), DECIMALS))
    extremes = dict.fromkeys([min(counts, default=0), max(counts, default=0)])
    return {
        "name": name,
        "meta": "n = " + " to ".join(f"{count:,}" for count in extremes),
        "mode": "lines+markers",
        "x": list(kept),
        "y": means,
        "error_y": {"array": errors},
        "text": [f"n = {count:,}" for count in counts],
    }
