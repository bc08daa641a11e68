"""What is measured in finished episodes: metrics for the boards, and analyses for the report."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from ..format.record import Measured, Record
from ..frozen import Frozen
from ..text import encodable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Value = float | tuple[float, float] | None
Fractions = dict[str, tuple[float, float]]
"""By the name of a metric or of one of its parts, a numerator and a denominator."""
Embed = Callable[[Sequence[str]], Mapping[str, "NDArray[np.float32]"]]
"""From words to their vectors. A word that the embedder does not know is left out."""

FEWEST_VALUES = 3
DECIMALS = 4


@dataclass(frozen=True)
class Metric:
    """A figure on the boards. It is measured whenever a folder is read, so it can change at any time.

    `measure` returns a number, which is averaged; a `(numerator, denominator)` pair, each of which is summed
    before dividing; or None, for an episode that does not count. A mapping of those splits the metric:
    each part is shown as `name.part`, and their pool as `name`.
    """

    name: str
    measure: Callable[[Record], Value | Mapping[str, Value]]
    _: KW_ONLY
    game: str | None = None
    """`NAME` measures all versions of a game, `NAME@VERSION` one of them, and None every game, or its own `Game`."""
    summary: str = ""


def measured(metrics: Iterable[Metric], record: Record) -> Measured:
    """What metrics make of a record. They are third parties' code, so a failure is a result like any other."""
    found: Measured = {}
    for metric in metrics:
        try:
            found |= _fractions(metric.name, metric.measure(record))
        except Exception as error:
            found[metric.name] = encodable(f"{type(error).__name__}: {error}"[:300])
    return found


def _fractions(name: str, value: Value | Mapping[str, Value]) -> Fractions:
    if not isinstance(value, Mapping):
        return {name: _fraction(value)}
    parts = {f"{name}.{part}": _fraction(each) for part, each in value.items()}
    whole = float(sum(top for top, _ in parts.values())), float(sum(bottom for _, bottom in parts.values()))
    return {name: whole, **parts}


def _fraction(value: Value) -> tuple[float, float]:
    if value is None:
        return 0.0, 0.0
    top, bottom = value if isinstance(value, tuple) else (value, 1)
    if not math.isfinite(top + bottom):
        raise ValueError(f"{value} is not a finite number")
    return float(top), float(bottom)


class Table(Frozen):
    """Rows under named columns. Text is shown as text, and None as a dash."""

    title: str
    caption: str = ""
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float | None, ...], ...]


class Plot(Frozen):
    """Plotly figures as plain JSON, each `{"data": ..., "layout": ...}`. The reader picks one by its key."""

    title: str
    caption: str = ""
    figures: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Tables and plots about the episodes of one protocol."""

    name: str
    game: str = ""
    """`NAME` for all versions of a game, or `NAME@VERSION` for one. One in `Game.analyses` needs none."""
    analyse: Callable[[Iterable[Record], Embed], Iterable[Table | Plot]]
    """The records can be iterated more than once. The vectors come from `--embedder`, with length 1."""
    summary: str = ""
    across: tuple[str, ...] = ()
    """Settings that the analysis compares itself: it gets together the protocols that differ only in them."""


@dataclass(frozen=True, kw_only=True)
class Embedder:
    """Serves `--embedder NAME/MODEL`."""

    name: str
    summary: str
    connect: Callable[[str], Embed]
    prefixes: Callable[[], Collection[str]] | None = None
    """Further names that it serves, as for a `Backend`."""
    default: str | None = None
    """The MODEL to use without `--embedder`, if it needs no key, extra or download."""
    cached: bool = True
    """Whether to keep its vectors on disk."""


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
