"""What has been said and proposed, and what a seat knows."""

from typing import Literal, NamedTuple

from coopbench import Frozen, Talk, View

from .grid import Assignment, Known, in_words

ACCEPT, REJECT, PASS = "accept", "reject", "pass"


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
        """With the present one, unless that is a proposal that awaits its answer."""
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
        """This seat's."""
        return self.limits.words - sum(talk.words for talk in self.said_by(self.seat))

    def proposals_left(self, seat: int) -> int:
        """Of either seat."""
        return self.limits.proposals - sum(act.seat == seat and act.proposal is not None for act in self.acts)

    def said_by(self, seat: int) -> list[Talk]:
        """A seat's messages."""
        return [act.talk for act in self.acts if act.seat == seat and act.talk]
