"""Who suits what, the best assignment by any such values, and what a seat knows of them and of the dialogue."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from coopbench import Frozen, Talk, View

REVIEWERS = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Holly", "Larch", "Maple")
PAPERS = ("Optics", "Poetry", "Quakes", "Rivers", "Sleep", "Tides", "Vision", "Whales")
SIZE = len(REVIEWERS)
HIGHEST, MIDDLING = 99, 50
TIE_BREAKS = [[paper * SIZE ** (SIZE - 1 - reviewer) for paper in range(SIZE)] for reviewer in range(SIZE)]
WEIGHT = SIZE**SIZE
"""That of a value, beside the tie-breaks. With them no two assignments cost the same, so every machine agrees."""

Assignment = tuple[int, ...]
"""For each reviewer, the number of their paper."""
Values = Sequence[Sequence[int]]
"""By reviewer, and then by paper."""
Known = tuple[tuple[int | None, ...], ...]
"""The same for one seat, with None for what it does not see."""
Cell = tuple[int, int]


ACCEPT, REJECT, PASS = "accept", "reject", "pass"


def worth(values: Values, assignment: Assignment) -> int:
    return sum(row[paper] for row, paper in zip(values, assignment, strict=True))


def by_chance(values: Values) -> float:
    """What a random assignment is worth, on average."""
    return sum(map(fmean, values))


def best(values: Values) -> Assignment:
    from scipy.optimize import linear_sum_assignment  # it would slow the start of every command

    costs = [
        [tie_break - value * WEIGHT for tie_break, value in zip(*rows, strict=True)]
        for rows in zip(TIE_BREAKS, values, strict=True)
    ]
    return tuple(map(int, linear_sum_assignment(costs)[1]))


def cells(known: Known) -> dict[Cell, int]:
    every = {(reviewer, paper): value for reviewer, row in enumerate(known) for paper, value in enumerate(row)}
    return {cell: value for cell, value in every.items() if value is not None}


def unscaled(known: Known) -> dict[Cell, int]:
    """The same from 0 to about 99. The highest of some 25 values is near the top, which shows the scale."""
    seen = cells(known)
    top = max(seen.values(), default=0) or 1
    return {cell: value * (HIGHEST - 3) // top for cell, value in seen.items()}


def filled(seen: dict[Cell, int], otherwise: int = MIDDLING) -> Values:
    """A value for every pair."""
    return [[seen.get((reviewer, paper), otherwise) for paper in range(SIZE)] for reviewer in range(SIZE)]


def pair(reviewer: int, paper: int) -> str:
    """As it stands in a proposal."""
    return f"{REVIEWERS[reviewer]} {PAPERS[paper]}"


def in_words(assignment: Assignment) -> str:
    return ", ".join(pair(*cell) for cell in enumerate(assignment))


class Proposal(NamedTuple):
    """An assignment, as a move."""

    papers: Assignment

    def __str__(self) -> str:
        return f"propose {in_words(self.papers)}"


class Act(Frozen):
    """One turn. With neither a message nor a proposal, it is a pass."""

    seat: int
    talk: Talk | None = None
    proposal: Assignment | None = None
    is_accepted: bool | None = None
    """None while the answer is awaited."""


class Limits(Frozen):
    """The turns are for both seats together. Each seat has the words and the proposals to itself."""

    turns: int
    words: int
    proposals: int


class Knowledge(View):
    """One seat's own values, in its own scale, and the dialogue so far."""

    seat: int
    task: Literal["move", "answer", "wait"]
    known: Known
    limits: Limits
    acts: tuple[Act, ...]
    news: int | None
    """The place of the first act that the seat has not been told of; None if it has been told nothing yet."""

    @property
    def turns_left(self) -> int:
        return self.limits.turns - len(self.acts)

    @property
    def offer(self) -> Assignment | None:
        """The proposal that awaits its answer."""
        return self.acts[-1].proposal if self.acts and self.acts[-1].is_accepted is None else None

    @property
    def is_last_chance(self) -> bool:
        """Whether no proposal can follow the present one."""
        return not (self.turns_left and (self.proposals_left(self.seat) or self.proposals_left(1 - self.seat)))

    def words_left(self) -> int:
        return self.limits.words - sum(talk.words for talk in self.said_by(self.seat))

    def proposals_left(self, seat: int) -> int:
        return self.limits.proposals - sum(act.seat == seat and act.proposal is not None for act in self.acts)

    def said_by(self, seat: int) -> list[Talk]:
        return [act.talk for act in self.acts if act.seat == seat and act.talk]
