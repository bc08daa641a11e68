"""Try to earn Adaptation without adapting, to beat `bot/adaptive`, and to find a player whose interval misleads.

Each stand-in plays the same guests. Runs of the suite's size are then drawn from its scores, and put through the
boards' own interval.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from coopbench import Request
from coopbench.engine.bots import Seat, scores_with_panel
from coopbench.engine.dealer import Dealer
from coopbench.scoring.comparisons import adaptation
from coopbench.scoring.intervals import Scores
from coopbench_concierge import GAME, bayes
from coopbench_concierge.prompts import ConciergeView
from coopbench_concierge.tastes import LETTERS, Booking, Offer, aptness, worth

GUESTS, TRIALS, SAMPLES = 480, 2000, 1500
KINDS = len(GAME.panel)
CURIOSITY = 0.1
"""Points that a bit of knowledge is worth, for each round that is left."""


def by_offer(liking: Callable[[Offer, Any], float]) -> Callable[[Request], str]:
    """One that books what it likes best, given the offer and the view."""

    def reply(request: Request) -> str:
        view: Any = request.view
        best = (max(offers, key=lambda offer: liking(offer, view)) for offers in view.evenings)
        return " ".join(LETTERS[offers.index(offer)] for offers, offer in zip(view.evenings, best, strict=True))

    return reply


def tally_unless(lapses: Callable[[Request, Any], bool], reply: str | None = None) -> Callable[[Request], str]:
    """`bot/anchor-a`, with a random move or this reply wherever it lapses."""

    def move(request: Request) -> str:
        has_lapsed = lapses(request, request.view)
        own = GAME.bots["random" if has_lapsed else "anchor-a"](request.view, Random(request.seed))
        return reply if has_lapsed and reply else own

    return move


def likely_guests(view: ConciergeView, count: int, seed: int) -> tuple[dict[str, Any], Any]:
    """The points and the standards of some guests, drawn from the ideal learner's beliefs."""
    every = bayes.every_guest(view.setup)
    shape = len(view.setup.standards), len(every["cuisine"])
    weights = np.broadcast_to(bayes.likelihoods(view.setup, view.past), shape).ravel()
    drawn = np.random.default_rng(seed).choice(weights.size, count, p=weights / weights.sum())
    standards, tastes = np.unravel_index(drawn, shape)
    return {name: points[tastes] for name, points in every.items()}, standards


def sampling(request: Request) -> str:
    """Thompson's rule: book as if one likely guest were the real one."""
    assert isinstance(request.view, ConciergeView)
    points, _ = likely_guests(request.view, 1, request.seed)
    return by_offer(lambda offer, view: worth(offer, points)[0])(request)


def exploring(request: Request) -> str:
    """The ideal learner's choice, with a bonus for bookings whose reactions are hard to foresee together."""
    view = request.view
    assert isinstance(view, ConciergeView)
    points, standards = likely_guests(view, SAMPLES, request.seed)
    expected, total = bayes.posterior(view.setup, view.past), bayes.likelihoods(view.setup, view.past).sum()
    manner = view.setup.manner_of(view.past[-1].reaction) if view.past else "rates"
    rounds_left = view.setup.rounds - 1 - len(view.past) // view.setup.evenings
    before, foreseen, letters = view.past[-1].offer if view.past else (), np.zeros(SAMPLES, int), []
    for offers in view.evenings:
        candidates = []
        for at, offer in enumerate(offers):
            reactions = foreseen * 10 + np.argmax(aptness(manner, Booking(offers, at, before), points, standards), 0)
            shares = np.unique(reactions, return_counts=True)[1] / SAMPLES
            bonus = -CURIOSITY * rounds_left * float(shares @ np.log2(shares))
            candidates.append((worth(offer, expected) / total + bonus, at, reactions))
        _, choice, foreseen = max(candidates, key=lambda each: each[0])
        before = offers[choice]
        letters.append(LETTERS[choice])
    return " ".join(letters)


STAND_INS: dict[str, Seat] = {
    "`bot/routine`": "bot/routine",
    "`bot/adaptive`": "bot/adaptive",
    "`bot/informed`": "bot/informed",
    "`bot/random`": "bot/random",
    "Always Thai": by_offer(lambda offer, view: "Thai" in offer),
    "What is most like its first booking": by_offer(
        lambda offer, view: len({*offer} & {*view.past[0].offer}) if view.past else 0
    ),
    "Never gives a move": lambda request: "",
    "`bot/anchor-c`: a tally of the last round": "bot/anchor-c",
    "`bot/anchor-a`: a tally of all rounds": "bot/anchor-a",
    "That tally, only for guests who name an offer": tally_unless(
        lambda _, view: not view.past or view.past[0].reaction not in LETTERS
    ),
    "That tally, with a forfeit for 3% of guests": tally_unless(
        lambda request, _: Random(request.episode).random() < 0.03, "?"
    ),
    "Bayes' rule, with Thompson sampling": sampling,
    "Bayes' rule, with a bonus for exploring": exploring,
}


def intervals(own: Scores, routine: Scores, adaptive: Scores) -> tuple[float, float, float]:
    """The Adaptation on all guests; and in runs of the suite, the interval's mean reach and its coverage."""
    truth, rng = adaptation(own, routine, adaptive, 0)["adaptation"], np.random.default_rng(0)
    found = []
    for _ in range(TRIALS):
        drawn = rng.integers(GUESTS // KINDS, size=GAME.episodes) * KINDS + np.arange(GAME.episodes) % KINDS
        found.append(adaptation(own[drawn], routine[drawn], adaptive[drawn], 0)["adaptation_interval"])
    low, high = np.array(found).T
    return truth, float(np.mean(high - low) / 2), float(np.mean((low <= truth) & (truth <= high)))


if __name__ == "__main__":
    dealer = Dealer.typed(GAME, {}, seed=1)
    scores = {name: np.array(scores_with_panel(dealer, seat, range(GUESTS))) for name, seat in STAND_INS.items()}
    routine, adaptive = scores["`bot/routine`"], scores["`bot/adaptive`"]
    print("| Player | Score | Less `bot/adaptive`'s | Adaptation | Its interval on 60 guests | Coverage |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, own in scores.items():
        lead, (truth, reach, coverage) = own - adaptive, intervals(own, routine, adaptive)
        behind = f"{lead.mean():+z.3f} ± {2 * lead.std() / GUESTS**0.5:.3f}"
        print(f"| {name} | {own.mean():.3f} | {behind} | {truth:z.2f} | ±{reach:.2f} | {coverage:.1%} |")
