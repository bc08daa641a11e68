"""Trying to earn a game's score without adapting: by a cycle through its own bots, whoever the partner is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

from ..contracts.player import Request
from ..plan.dealer import Dealer
from ..play.bots import Policy, bot_policy, partner_on, play_out, score_with, scores_with_panel

MOVES = 1_200
"""About so many are played to try one cycle, but each kind of partner gets from 3 to 20 instances."""
LONGEST_CYCLE = 4
SLIGHT = 0.03
WATCHING = ("adaptive", "informed")

Cycle = tuple[str, ...]
"""The bots that make a seat's moves in turn."""
ROUTINE: Cycle = ("routine",)


@dataclass(frozen=True)
class Worth:
    """What adapting is worth in a game, and a warning if its `bot/routine` claims too much for it."""

    remark: str
    warning: str | None


def worth_of_adapting(dealer: Dealer) -> Worth:
    """Cycles are chosen on some instances, and scored on three times as many others."""
    game, references = dealer.game, dealer.game.all_references
    moves = len(play_out(dealer, 0, [f"bot/{game.anchors[0]}"] * len(dealer.protocol.roles)).record().moves)
    size = len(game.panel) * min(20, max(3, MOVES // max(1, moves) // len(game.panel)))
    trial, test = range(size), range(size, 4 * size)
    plain = [name for name in game.bots if name == "routine" or name not in (*references, *WATCHING)] or ["random"]

    cycles = [_best_cycle(dealer, plain, trial)]
    if "routine" in game.bots:
        cycles.append(ROUTINE)
    routines = {cycle: scores_with_panel(dealer, _cycling(dealer, cycle), test) for cycle in cycles}
    best = max(routines, key=lambda cycle: fmean(routines[cycle]))
    routine = fmean(routines[best])
    watching = [name for name in WATCHING if name in (*game.bots, *references)]
    better = {f"bot/{name}": fmean(scores_with_panel(dealer, f"bot/{name}", test)) for name in watching}
    if "informed" not in watching:
        better["the best of its bots for each kind of partner"] = _by_kind(dealer, plain, trial, test)

    gain = max(0, max(better.values()) - routine)
    scores = "; ".join(f"{who} {score:.2f}" for who, score in better.items())
    remark = (
        f"Adapting is worth up to {gain:.2f}{', so this game hardly tests it' * (gain < SLIGHT)}. On {len(test)} "
        f"instances with the panel, the best routine found ({_in_words(best)}) scores {routine:.2f}; {scores}."
    )
    return Worth(remark, _if_beaten(best, routines))


def _best_cycle(dealer: Dealer, bots: Sequence[str], instances: range) -> Cycle:
    """Grow it from the best single bot, by whichever does most good at any place. All the anchors are tried too."""

    @cache
    def score(cycle: Cycle) -> float:
        return fmean(scores_with_panel(dealer, _cycling(dealer, cycle), instances))

    best: Cycle = max(((name,) for name in bots), key=score)
    while len(best) < LONGEST_CYCLE:
        longer = max(((*best[:at], name, *best[at:]) for at in range(len(best) + 1) for name in bots), key=score)
        if score(longer) <= score(best):
            break
        best = longer
    anchors = tuple(name for name in dealer.game.anchors if name in bots)
    return max(best, anchors, key=score) if anchors else best


def _by_kind(dealer: Dealer, bots: Sequence[str], trial: range, test: range) -> float:
    """What a player would score that knew its partner's kind, and played as the bot that suits it."""

    def suits(kind: str) -> str:
        own = [index for index in trial if partner_on(dealer.game, index) == kind]
        return max(bots, key=lambda name: fmean(scores_with_panel(dealer, f"bot/{name}", own)))

    chosen = {kind: f"bot/{suits(kind)}" for kind in dealer.game.panel}
    kinds = {index: partner_on(dealer.game, index) for index in test}
    return fmean(score_with(dealer, chosen[kind], kind, index) for index, kind in kinds.items())


def _if_beaten(best: Cycle, routines: dict[Cycle, list[float]]) -> str | None:
    """Only by more than luck."""
    if ROUTINE not in routines:
        return None
    gains = [one - other for one, other in zip(routines[best], routines[ROUTINE], strict=True)]
    if fmean(gains) <= max(SLIGHT, 2 * stdev(gains) / math.sqrt(len(gains))):
        return None
    return f"{_in_words(best)} beats bot/routine by {fmean(gains):.2f}. Make that the routine"


def _cycling(dealer: Dealer, cycle: Cycle) -> Policy:
    policies = [bot_policy(dealer.game, name) for name in cycle]

    def reply(request: Request) -> str:
        return policies[request.move % len(policies)](request)

    return reply


def _in_words(cycle: Cycle) -> str:
    return ", ".join(f"bot/{name}" for name in cycle) + " in turn" * (len(cycle) > 1)
