"""The drawn partners, and the bots that a user can name.

Partners write plain sentences, but read only proposals and whether a message came.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from random import Random

import coopbench
from coopbench import Bot, Population, Talk

from .grid import (
    ACCEPT,
    MIDDLING,
    PAPERS,
    PASS,
    REJECT,
    REVIEWERS,
    SIZE,
    Cell,
    Proposal,
    Values,
    best,
    by_chance,
    filled,
    unscaled,
    worth,
)
from .prompts import ChairView

LEVELS = {"superb": 90, "strong": 75, "good": 60, "middling": 40, "poor": 0}
"""The least value that each word is used for."""
MEANS = {"superb": 94, "strong": 82, "good": 67, "middling": 50, "poor": 20}
WORDS_A_FACT = 5
ALL_TOLD = "That is all."
_FACT = re.compile(rf"({'|'.join(REVIEWERS)}) is ({'|'.join(LEVELS)}) for ({'|'.join(PAPERS)})")

KINDS = {
    "open": "tells much at a time, and accepts any fair proposal",
    "guarded": "tells little at a time, and accepts any fair proposal",
    "pushy": "tells much at a time, and holds out for what it sees",
    "closed": "tells little at a time, and holds out for what it sees",
}
ASKING = "What do you see?"

UNTOLD = 42
"""What a pair is likely to be worth that a partner has not named among its best."""
NEAR = 10
"""A proposal that seems worth so little less than the best is not worth another turn."""
LAST_TURNS = 7


def fact(cell: Cell, value: int) -> str:
    """As in "Alder is strong for Tides."."""
    level = next(word for word, least in LEVELS.items() if max(0, value) >= least)
    return f"{REVIEWERS[cell[0]]} is {level} for {PAPERS[cell[1]]}."


def facts_in(messages: Iterable[Talk]) -> Iterator[tuple[Cell, int]]:
    """Each pair that such sentences name, with the value that its word usually stands for."""
    for talk in messages:
        for reviewer, level, paper in _FACT.findall(talk.text):
            yield (REVIEWERS.index(reviewer), PAPERS.index(paper)), MEANS[level]


class Habits(coopbench.Habits):
    """How forthcoming a bot is, and how stubborn."""

    facts: int
    """How many it tells for each message that it gets."""
    most: int
    """How many it tells in all."""
    spin: int
    """What it adds to a value before it finds a word for it."""
    wants: int
    """The percentage of what it could gain by its own values that a proposal must have."""

    def describe(self) -> str:
        spin = "overstates" if self.spin > 2 else "understates" if self.spin < -2 else "is fair about"
        return (
            f"It is a program that does not read messages. For each that it gets, it tells {self.facts} of its values, "
            f"the best first, up to {self.most} in all, and it {spin} them. It rejects a proposal that has under "
            f"{self.wants}% of what its own values could gain, unless it is the last that you can make."
        )


def draw(kind: str, settings: object, rng: Random) -> Habits:
    is_forthcoming, is_stubborn = kind in ("open", "pushy"), kind in ("pushy", "closed")
    return Habits(
        facts=rng.randint(3, 5) if is_forthcoming else rng.randint(1, 2),
        most=rng.randint(6, 7) if is_forthcoming else rng.randint(3, 5),
        spin=rng.randint(-8, 8),
        wants=5 * (rng.randint(15, 19) if is_stubborn else rng.randint(2, 7)),
    )


def partner(habits: Habits, view: ChairView, rng: Random) -> str:
    """It proposes only by its own values, once it has told them. So a player that says nothing hears nothing."""
    if view.task == "answer":
        return ACCEPT if _accepts(habits, view) else REJECT
    said = view.said_by(view.seat)
    has_told_all = any(ALL_TOLD in talk.text for talk in said)
    message = "" if has_told_all else _message(habits, view)
    has_proposed = view.proposals_left(view.seat) < view.limits.proposals
    if view.proposals_left(view.seat) and (view.turns_left == 1 or (has_told_all and not has_proposed)):
        return str(Proposal(best(filled(unscaled(view.known)))))
    if not message and not said and view.words_left() >= len(ASKING.split()):
        message = ASKING
    return f"Message: {message}" if message else PASS


def _accepts(habits: Habits, view: ChairView) -> bool:
    may_try_again = view.turns_left >= 2 and view.proposals_left(1 - view.seat)
    if view.offer is None or not may_try_again:
        return True
    own = filled(unscaled(view.known))
    gain, most = (worth(own, each) - by_chance(own) for each in (view.offer, best(own)))
    return 100 * gain >= habits.wants * most


def _message(habits: Habits, view: ChairView) -> str:
    """The facts that it owes. What it dislikes in a proposal that it has just rejected comes first."""
    own, told = unscaled(view.known), {cell for cell, _ in facts_in(view.said_by(view.seat))}
    room = min(habits.most - len(told), (view.words_left() - len(ALL_TOLD.split())) // WORDS_A_FACT)
    owed = min(habits.facts, habits.facts * len(view.said_by(1 - view.seat)) - len(told))
    if owed <= 0 or room < 0:
        return ""
    just_rejected = enumerate(view.acts[-1].proposal or ())
    disliked = [cell for cell in just_rejected if own.get(cell, LEVELS["middling"]) < LEVELS["middling"]]
    liked = sorted((cell for cell in own if own[cell] >= LEVELS["good"]), key=lambda cell: (-own[cell], cell))
    untold = [cell for cell in (*disliked, *liked) if cell not in told][:room]
    sentences = [fact(cell, own[cell] + habits.spin) for cell in untold[:owed]]
    if len(untold) <= owed:
        sentences.append(ALL_TOLD)
    return " ".join(sentences)


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner)


def random(view: ChairView, rng: Random) -> str:
    if view.task == "answer":
        return rng.choice([ACCEPT, REJECT])
    return str(Proposal(tuple(rng.sample(range(SIZE), SIZE)))) if view.proposals_left(view.seat) else PASS


def accepting(view: ChairView, rng: Random) -> str:
    """Keep the partner talking, and accept whatever it proposes."""
    if view.task == "answer":
        return ACCEPT
    return "Message: Yes?" if view.words_left() else PASS


def routine(view: ChairView, rng: Random) -> str:
    """Say nothing, and propose the best by one's own values until the partner gives in."""
    return _insisting(filled(unscaled(view.known)), view)


def adaptive(view: ChairView, rng: Random) -> str:
    """Trade facts until the partner has no more, and then propose the best by all that is known."""
    theirs = view.said_by(1 - view.seat)
    values = filled(dict(facts_in(theirs)) | unscaled(view.known), UNTOLD if theirs else MIDDLING)
    has_heard_all = any(ALL_TOLD in talk.text for talk in theirs) or view.turns_left <= LAST_TURNS
    message = None if view.task == "answer" or has_heard_all else _next_fact(view)
    return f"Message: {message}" if message else _insisting(values, view)


def _insisting(values: Values, view: ChairView) -> str:
    wanted = best(values)
    if view.offer is None:
        return str(Proposal(wanted)) if view.proposals_left(view.seat) else PASS
    may_counter = view.turns_left and view.proposals_left(view.seat)
    return REJECT if may_counter and worth(values, view.offer) < worth(values, wanted) - NEAR else ACCEPT


def _next_fact(view: ChairView) -> str | None:
    own, told = unscaled(view.known), dict(facts_in(view.said_by(view.seat)))
    untold = sorted((cell for cell in own if own[cell] >= LEVELS["good"] and cell not in told), key=own.__getitem__)
    if view.words_left() < 2 * WORDS_A_FACT:
        return "More?" if view.words_left() else None
    return fact(untold[-1], own[untold[-1]]) if untold else ASKING


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(partner, Habits(facts=4, most=7, spin=0, wants=20)),
    "anchor-b": partial(partner, Habits(facts=1, most=4, spin=0, wants=85)),
    "accepting": accepting,
    "routine": routine,
    "adaptive": adaptive,
}
REFERENCES = {
    "routine": "never talks, and insists on the best assignment by its own values",
    "adaptive": "keeps its partner talking, and proposes the best by all that it has heard",
}
