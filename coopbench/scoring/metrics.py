"""Metrics. They are measured whenever a folder is read; what a record stores is for readers without its game."""

from collections.abc import Iterable, Iterator, Mapping

from ..contracts.metrics import Fractions, Metric, measured
from ..format.identity import Protocol, names_game
from ..format.manifest import Manifest
from ..format.record import Record
from ..registry import Registry


class Measurer:
    """Gives the metrics of some folders' records, and remembers which have failed."""

    def __init__(self, registry: Registry, manifests: Iterable[Manifest]) -> None:
        self._failed: dict[tuple[str, str], str] = {}
        """By game and metric, the first failure."""
        self._installed: dict[str, list[Metric]] = {}
        self.summaries: dict[str, dict[str, str]] = {}
        """By protocol and name, what each metric is. The game's own come first."""
        self._from_records: set[str] = set()
        """The protocols whose game is not installed."""
        for manifest in manifests:
            for key, protocol in manifest.protocols.items():
                installed = [metric for metric in registry.metrics if names_game(metric.game, protocol)]
                self._installed[key] = sorted(installed, key=lambda metric: metric.game is None)
                if protocol.versioned not in registry.games and key in manifest.about:
                    self._from_records.add(key)
                    self.summaries.setdefault(key, {}).update(manifest.about[key].metrics)
                self.summaries.setdefault(key, {}).update({each.name: each.summary for each in self._installed[key]})

    def measure(self, record: Record) -> Fractions:
        """The numerator and denominator of each metric and each of its parts."""
        stored = record.metrics if record.protocol in self._from_records else {}
        fractions: Fractions = {}
        for name, value in (stored | measured(self._installed.get(record.protocol, ()), record)).items():
            if isinstance(value, str):
                self._failed.setdefault((record.game, name), f"on episode {record.id} it raised {value}")
            else:
                fractions[name] = value
        return fractions

    def values(
        self, protocol: Protocol, numerators: Mapping[str, float], denominators: Mapping[str, float]
    ) -> dict[str, float | None]:
        """Pooled fractions as numbers, in the order of their metrics."""
        values: dict[str, float | None] = {}
        for metric in self.summaries[protocol.id]:
            # One that failed anywhere is left out: a mean over the other episodes would be biased.
            if (protocol.game, metric) in self._failed:
                continue
            for name in sorted(numerators):
                if name == metric or name.startswith(f"{metric}."):
                    values[name] = numerators[name] / denominators[name] if denominators[name] else None
        return values

    def notes(self) -> Iterator[str]:
        """A sentence for each metric that has failed."""
        for (game, name), cause in self._failed.items():
            yield f"The metric {name} is left out for {game}: {cause}"
