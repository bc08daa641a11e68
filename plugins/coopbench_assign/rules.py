"""The rules: messages and proposals in turn, until a proposal is accepted."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Literal

from pydantic import Field

import coopbench
from coopbench import Forfeit, Instance, Play, Talk, answer_option, ask, lenient, message_or

from .grid import ACCEPT, REJECT, Act, Assignment, Known, Limits, Proposal, best, by_chance, worth
from .prompts import ChairView, read_move

Mask = tuple[tuple[bool, ...], ...]
read_verdict = lenient(partial(answer_option, options=(ACCEPT, REJECT)))


class Settings(coopbench.Settings):
    """How much can be said."""

    turns: int = Field(default=24, ge=1, le=200, description="turns, of both seats together")
    words: int = Field(default=40, ge=0, le=2000, description="words for each seat, in all its messages")
    proposals: int = Field(default=2, ge=1, le=20, description="proposals for each seat")


class Deal(Instance):
    """The true values, which of them each seat sees and in what scale, and who begins."""

    values: tuple[tuple[int, ...], ...]
    masks: tuple[Mask, Mask]
    scales: tuple[float, float]
    first: int
    limits: Limits

    def known(self, seat: int, scale: float | None = None) -> Known:
        """What a seat sees, by default in its own scale."""
        factor = scale or self.scales[seat]
        return tuple(
            tuple(round(value * factor) if is_seen else None for value, is_seen in zip(row, mask, strict=True))
            for row, mask in zip(self.values, self.masks[seat], strict=True)
        )


class Outcome(coopbench.Outcome):
    """The dialogue, the true values, and what was agreed on. `value` is 0 without an agreement."""

    ending: Literal["agreed", "no_agreement", "forfeit"]
    acts: tuple[Act, ...]
    values: tuple[tuple[int, ...], ...]
    agreed: Assignment | None
    value: int
    best: int

    def describe(self) -> str:
        if self.ending == "forfeit":
            return "A player ran out of tries at a legal move."
        if self.ending != "agreed":
            return "No proposal was accepted."
        chance = by_chance(self.values)
        return (
            f"Both agreed on an assignment worth {self.value}. The best is worth {self.best}, and chance {chance:.0f}."
        )


def deal(settings: Settings, rng: Random) -> Deal:
    from .dealing import draw  # it needs numpy, which listing the games should not load

    values, masks = draw(rng.getrandbits(64))
    scales = rng.randint(100, 1000) / 100, rng.randint(100, 1000) / 100
    limits = Limits(**settings.model_dump(include=set(Limits.model_fields)))
    return Deal(values=values, masks=masks, scales=scales, first=rng.randrange(2), limits=limits)


def play(deal: Deal) -> Play[Outcome]:
    """A proposal and its answer are one turn. So whoever rejects a proposal moves next."""
    acts: list[Act] = []
    told: dict[int, int] = {}

    def view(seat: int, task: Literal["move", "answer", "wait"] = "wait") -> ChairView:
        news = told.get(seat)
        if task != "wait":
            told[seat] = len(acts)
        return ChairView(seat=seat, task=task, known=deal.known(seat), limits=deal.limits, acts=tuple(acts), news=news)

    try:
        for turn in range(deal.limits.turns):
            seat = (deal.first + turn) % 2
            own = view(seat, "move")
            read = message_or(partial(read_move, own.proposals_left(seat) > 0), most_words=own.words_left())
            move = yield from ask(seat, own, read, meanwhile=view)
            if not isinstance(move, Proposal):
                acts.append(Act(seat=seat, talk=move if isinstance(move, Talk) else None))
                continue
            acts.append(Act(seat=seat, proposal=move.papers))
            other = view(1 - seat, "answer")
            is_accepted = (yield from ask(1 - seat, other, read_verdict, meanwhile=view)) == ACCEPT
            acts[-1] = acts[-1].model_copy(update={"is_accepted": is_accepted})
            if is_accepted or other.is_last_chance:
                break
    except Forfeit:
        return outcome_of(deal, acts).model_copy(update={"ending": "forfeit"})
    return outcome_of(deal, acts)


def outcome_of(deal: Deal, acts: Sequence[Act]) -> Outcome:
    """The score runs from a random assignment's mean to the best one's worth."""
    agreed = acts[-1].proposal if acts and acts[-1].is_accepted else None
    value = worth(deal.values, agreed) if agreed else 0
    most, chance = worth(deal.values, best(deal.values)), by_chance(deal.values)
    return Outcome(
        ending="agreed" if agreed else "no_agreement",
        score=(value - chance) / (most - chance) if value > chance else 0,
        acts=tuple(acts),
        values=deal.values,
        agreed=agreed,
        value=value,
        best=most,
    )


def most_moves(settings: Settings) -> int:
    return (settings.turns + 1) // 2 + settings.proposals
