"""What is counted of each episode, and added up for each team: the metrics, and what the replies were like."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ..contracts.metrics import Fractions, Metric, measured
from ..format.identity import Protocol, names_game
from ..format.manifest import Manifest
from ..format.record import MARKS, Mark, Move, Record
from ..models.faults import reply_kind
from ..registry import Registry
from ..text import printable

OF_REFUSALS: tuple[Mark, ...] = ("format", "rule")
AMOUNTS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cost", "seconds")


class Measurer:
    """Gives the metrics of some folders' records, and remembers which have failed.

    They are measured whenever a folder is read. What a record stores is for readers without its game.
    """

    def __init__(self, registry: Registry, manifests: Iterable[Manifest]) -> None:
        self._failed: dict[tuple[str, str], str] = {}
        """By game and metric, the first failure."""
        self._installed: dict[str, list[Metric]] = {}
        self.summaries: dict[str, dict[str, str]] = {}
        """By protocol and name, what each metric is. The game's own come first."""
        self._from_records: set[str] = set()
        """The protocols whose game is not installed."""
        self._lost: set[str] = set()
        """The games that are not installed either, and whose metrics an older format did not store."""
        for manifest in manifests:
            for key, protocol in manifest.protocols.items():
                installed = [metric for metric in registry.metrics if names_game(metric.game, protocol)]
                self._installed[key] = sorted(installed, key=lambda metric: metric.game is None)
                if protocol.versioned not in registry.games and key in manifest.about:
                    self._from_records.add(key)
                    self.summaries.setdefault(key, {}).update(manifest.about[key].metrics)
                elif protocol.game not in registry.games:
                    self._lost.add(protocol.game)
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
        for (game, name), cause in self._failed.items():
            yield f"The metric {name} is left out for {game}: {cause}"
        for game in sorted(self._lost):
            yield f"The game {game} is not installed, so its own metrics are missing."


class Sums(dict[str, float]):
    """Running totals by name, each starting at 0. Adding `Counter`s would drop those that are not positive."""

    def __missing__(self, name: str) -> float:
        return 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums({name: self[name] + other[name] for name in self | other})


@dataclass
class Summable:
    """Its fields all start empty, and can be added with `+`."""

    @classmethod
    def of(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            for each in fields(cls):
                setattr(total, each.name, getattr(total, each.name) + getattr(part, each.name))
        return total


@dataclass
class Effort(Summable):
    """One player's replies in some episodes."""

    episodes: int = 0
    forfeits: int = 0
    """Episodes in which it forfeited."""
    statuses: Counter[str] = field(default_factory=Counter)
    """By `reply_kind`."""
    models: Counter[str] = field(default_factory=Counter)
    amounts: Sums = field(default_factory=Sums)
    reported: Counter[str] = field(default_factory=Counter)
    """For each amount, how many replies said what it was."""

    def add_episode(self, moves: Iterable[Move]) -> None:
        forfeited = False
        for move in moves:
            self.statuses[reply_kind(move.status, move.reply)] += 1
            forfeited |= move.forfeit
            if move.usage:
                if move.usage.model:
                    self.models[printable(move.usage.model)] += 1
                for name in AMOUNTS:
                    amount = getattr(move.usage, name)
                    if amount is not None:
                        self.amounts[name] += amount
                        self.reported[name] += 1
        self.episodes += 1
        self.forfeits += forfeited

    @property
    def cost(self) -> float | None:
        return self._total("cost")

    def figures(self) -> dict[str, Any]:
        """The fields of a `Standing` that are about replies."""
        replies = self.statuses.total()
        return {
            "episodes": self.episodes,
            "replies": replies,
            "input_tokens": self._total("input_tokens"),
            "output_tokens": self._total("output_tokens"),
            "reasoning_tokens": self._part("reasoning_tokens"),
            "cached_tokens": self._part("cached_tokens"),
            "models": tuple(sorted(self.models)),
            "cost": self.cost,
            "unreadable_rate": _ratio(replies - self.statuses["ok"] - self.statuses["cut_off"], replies),
            "cut_off_rate": _ratio(self.statuses["cut_off"], replies),
            "latency": _ratio(self.amounts["seconds"], self.reported["seconds"]),
        }

    def _part(self, name: str) -> float | None:
        """Providers leave these out of a reply that has none."""
        return self.amounts[name] if self.reported[name] else None

    def _total(self, name: str) -> float | None:
        """Unknown unless every reply reported it, since a part would pass for the whole."""
        return self.amounts[name] if 0 < self.reported[name] == self.statuses.total() else None


@dataclass
class Marks(Summable):
    """Those of one player's replies in some episodes."""

    replies: int = 0
    replies_with: Counter[Mark] = field(default_factory=Counter)
    lines: int = 0
    """The replies that the game's story tells of. Without a story, a game has only the marks of refused replies."""

    def add(self, mark: Mark | None, has_line: bool) -> None:
        self.replies += 1
        self.lines += has_line
        if mark:
            self.replies_with[mark] += 1

    def rates(self) -> dict[Mark, float]:
        possible = MARKS if self.lines else OF_REFUSALS
        return {mark: self.replies_with[mark] / self.replies for mark in possible} if self.replies else {}


def _ratio(top: float, bottom: float) -> float | None:
    return top / bottom if bottom else None
