"""The bots that a user can name. The panel's partners are in `population.py`."""

from functools import partial
from random import Random

from coopbench import Bot

from .grid import MIDDLING, SIZE, Values, best, filled, unscaled, worth
from .population import ASKING, Habits, partner
from .prompts import ChairView
from .sentences import ALL_TOLD, LEVELS, WORDS_A_FACT, fact, facts_in
from .view import ACCEPT, PASS, REJECT, Proposal

UNTOLD = 42
"""What a pair is likely to be worth that a partner has not named among its best."""
NEAR = 10
"""A proposal that seems worth so little less than the best is not worth another turn."""
LAST_TURNS = 7


def random(view: ChairView, rng: Random) -> str:
    """Any proposal, or any answer."""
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
