"""Applying metrics, which are third parties' code and may fail."""

import math
from collections.abc import Iterable, Iterator, Mapping

from ..contracts.measures import Metric, Value
from ..format.identity import Protocol, names_game
from ..format.record import Record

Fractions = dict[str, tuple[float, float]]
"""By the name of a metric or of one of its parts, a numerator and a denominator."""


class Measurer:
    """Measures records, and remembers which metrics have failed."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics = list(metrics)
        self.failed: dict[tuple[str, str], str] = {}
        """By game and metric, the first failure."""
        self._by_version: dict[tuple[str, int], list[Metric]] = {}

    def measure(self, record: Record) -> Fractions:
        """The numerator and denominator of each metric and each of its parts."""
        fractions: Fractions = {}
        for metric in self._metrics_of(record.terms):
            try:
                fractions |= _fractions(metric.name, metric.measure(record))
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"[:300]
                self.failed.setdefault((record.game, metric.name), f"on episode {record.id} it raised {cause}")
        return fractions

    def values(
        self, protocol: Protocol, numerators: Mapping[str, float], denominators: Mapping[str, float]
    ) -> dict[str, float | None]:
        """Pooled fractions as numbers, in the order of their metrics."""
        values: dict[str, float | None] = {}
        for metric in self._metrics_of(protocol):
            # One that failed anywhere is left out: a mean over the other episodes would be biased.
            if (protocol.game, metric.name) in self.failed:
                continue
            for name in sorted(numerators):
                if name == metric.name or name.startswith(f"{metric.name}."):
                    values[name] = numerators[name] / denominators[name] if denominators[name] else None
        return values

    def notes(self) -> Iterator[str]:
        """A sentence for each metric that has failed."""
        for (game, name), cause in self.failed.items():
            yield f"The metric {name} is left out for {game}: {cause}"

    def _metrics_of(self, protocol: Protocol) -> list[Metric]:
        key = protocol.game, protocol.version
        if key not in self._by_version:
            self._by_version[key] = [metric for metric in self.metrics if names_game(metric.game, protocol)]
        return self._by_version[key]


def _fractions(name: str, value: Value | Mapping[str, Value]) -> Fractions:
    if not isinstance(value, Mapping):
        return {name: _fraction(value)}
    parts = {f"{name}.{part}": _fraction(each) for part, each in value.items()}
    whole = sum(top for top, _ in parts.values()), sum(bottom for _, bottom in parts.values())
    return {name: whole, **parts}


def _fraction(value: Value) -> tuple[float, float]:
    if value is None:
        return 0.0, 0.0
    top, bottom = value if isinstance(value, tuple) else (value, 1)
    if not math.isfinite(top + bottom):
        raise ValueError(f"{value} is not a finite number")
    return float(top), float(bottom)
