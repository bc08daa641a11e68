"""Counts that are kept for each team, and added up over the teams of a player."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self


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
        """Several together, field by field."""
        total = cls()
        for part in parts:
            for each in fields(cls):
                setattr(total, each.name, getattr(total, each.name) + getattr(part, each.name))
        return total
