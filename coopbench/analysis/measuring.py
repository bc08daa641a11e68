"""Applying metrics, which are third parties' code and may fail."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ..contracts.measures import Metric, Value
from ..contracts.record import Record

Fractions = dict[str, tuple[float, float]]


class Measurer:
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics = list(metrics)
        self.failed: dict[tuple[str, str], str] = {}
        """By game and metric, the first failure."""

    def measure(self, record: Record) -> Fractions:
        """The numerator and denominator of each metric and each of its parts."""
        fractions: Fractions = {}
        for metric in self.metrics:
            if metric.game in (None, record.game):
                try:
                    fractions |= _fractions(metric.name, metric.measure(record))
                except Exception as error:
                    cause = f"{type(error).__name__}: {error}"[:300]
                    self.failed.setdefault((record.game, metric.name), f"on episode {record.id} it raised {cause}")
        return fractions

    def values(self, game: str, numerators: Counter[str], denominators: Counter[str]) -> dict[str, float | None]:
        """A metric that failed anywhere is left out: a mean over the other episodes would be biased."""
        order = [metric.name for metric in self.metrics if metric.game in (None, game)]
        return {
            name: numerators[name] / denominators[name] if denominators[name] else None
            for name in sorted(numerators, key=lambda name: (order.index(_metric(name, order)), name))
            if (game, _metric(name, order)) not in self.failed
        }

    def notes(self) -> Iterator[str]:
        for (game, name), cause in self.failed.items():
            yield f"The metric {name} is left out for {game}: {cause}"


def _metric(name: str, metrics: list[str]) -> str:
    return name if name in metrics else next(each for each in metrics if name.startswith(f"{each}."))


def _fractions(name: str, value: Value | Mapping[str, Value]) -> Fractions:
    if not isinstance(value, Mapping):
        return {name: _fraction(value)}
    parts = {f"{name}.{part}": _fraction(each) for part, each in value.items()}
    return {name: (sum(top for top, _ in parts.values()), sum(bottom for _, bottom in parts.values())), **parts}


def _fraction(value: Value) -> tuple[float, float]:
    top, bottom = (0, 0) if value is None else value if isinstance(value, tuple) else (value, 1)
    if not math.isfinite(top + bottom):
        raise ValueError(f"{value} is not a finite number")
    return float(top), float(bottom)
