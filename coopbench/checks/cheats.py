"""Trying to earn a game's score without cooperating, and without adapting. If that works, it measures neither."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean, stdev

from ..contracts.player import Request
from ..engine.bots import Policy, Seat, bot_policy, partner_on, play_out, scores_with_panel, teams_with
from ..engine.dealer import Dealer
from ..errors import log

INSTANCES = range(24)
REHEARSALS = range(120, 132)
"""Other instances, from which the cheats take their replies and on which the best of them is chosen."""
MOST_CONSTANTS = 8
CLOSE, CLOSE_FOR_ADAPTATION = 0.7, 0.25
"""A cheat is close if it gains this share of what the best bot gains over `bot/random`."""

Replies = dict[int, list[str]]
"""By seat, its replies in one episode."""

MOVES = 1_200
"""About so many are played to try one cycle, but each kind of partner gets from 3 to 20 instances."""
LONGEST_CYCLE = 4
SLIGHT = 0.03
WATCHING = ("adaptive", "informed")

Cycle = tuple[str, ...]
"""The bots that make a seat's moves in turn."""
ROUTINE: Cycle = ("routine",)


def warnings(dealer: Dealer) -> Iterator[str]:
    """A sentence for each kind of cheat that comes close to the game's best bot, with the panel as partners."""
    game = dealer.game
    scores = {name: fmean(scores_with_panel(dealer, bot_policy(game, name), INSTANCES)) for name in game.bots}
    best = max(scores, key=scores.__getitem__)
    floor = scores["random"]
    if scores[best] <= floor:
        yield "no bot beats bot/random with the panel, so nothing shows that good play earns a higher score"
        return
    close = CLOSE_FOR_ADAPTATION if game.has_adaptation else CLOSE
    for cheat, score in _constant(dealer), _blind(dealer):
        if score >= floor + close * (scores[best] - floor):
            yield (
                f"{cheat} scores {score:.2f} with the panel, close to bot/{best} ({scores[best]:.2f}; bot/random "
                f"has {floor:.2f}). Make the partner matter, or give the panel partners that need different answers"
            )


def _constant(dealer: Dealer) -> tuple[str, float]:
    """The best of the players that have one reply for each role, among the replies that the bots give most."""
    said: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name in dealer.game.bots:
        for index in REHEARSALS[::2]:
            script = _script(dealer, index, [bot_policy(dealer.game, name)] * len(dealer.protocol.roles))
            for seat, replies in script.items():
                said[dealer.protocol.roles[seat]].update(set(replies))
    common = {role: [reply for reply, _ in counts.most_common(MOST_CONSTANTS)] for role, counts in said.items()}

    def policy(replies: dict[str, str]) -> Policy:
        return lambda request: replies.get(request.role, "")

    tried = [{role: own[place % len(own)] for role, own in common.items()} for place in range(MOST_CONSTANTS)]
    best = max(tried, key=lambda replies: fmean(scores_with_panel(dealer, policy(replies), REHEARSALS)))
    words = " or ".join(repr(reply[:40]) for reply in dict.fromkeys(best.values()))
    return f"a player that always says {words}", fmean(scores_with_panel(dealer, policy(best), INSTANCES))


def _blind(dealer: Dealer) -> tuple[str, float]:
    """The best of the bots when it cannot hear its partner: it says what it would have said beside `bot/random`."""
    game, random = dealer.game, bot_policy(dealer.game, "random")
    scores: defaultdict[str, list[float]] = defaultdict(list)
    for name in game.bots:
        for index in INSTANCES:
            for team in teams_with(dealer, partner_on(game, index)):
                rehearsal = _script(dealer, index, [random if other else bot_policy(game, name) for other in team])
                real = [other or _reciting(rehearsal, random) for other in team]
                scores[name].append(play_out(dealer, index, real).outcome.score)
    best = max(scores, key=lambda name: fmean(scores[name]))
    return f"a player that ignores its partner (bot/{best}, deaf)", fmean(scores[best])


def _script(dealer: Dealer, index: int, team: Sequence[Seat]) -> Replies:
    script: Replies = {}
    for move in play_out(dealer, index, team).record().moves:
        script.setdefault(move.seat, []).append(move.reply)
    return script


def _reciting(script: Replies, afterwards: Policy) -> Policy:
    def reply(request: Request) -> str:
        replies = script.get(request.seat, [])
        return replies[request.move] if request.move < len(replies) else afterwards(request)

    return reply


def worth_of_adapting(dealer: Dealer) -> str:
    """In a sentence or two. Cycles of bots are chosen on some instances, and scored on three times as many others."""
    game, references = dealer.game, dealer.game.all_references
    moves = len(play_out(dealer, 0, [f"bot/{game.anchors[0]}"] * len(dealer.protocol.roles)).record().moves)
    size = len(game.panel) * min(20, max(3, MOVES // max(1, moves) // len(game.panel)))
    trial, test = range(size), range(size, 4 * size)
    plain = [name for name in game.bots if name == "routine" or name not in (*references, *WATCHING)] or ["random"]
    if game.has_adaptation:  # any bot that gains anything there has watched its partner
        plain = ["routine", "random"]

    cycles = [_best_cycle(dealer, plain, trial)]
    if "routine" in game.bots:
        cycles.append(ROUTINE)
    routines = {cycle: scores_with_panel(dealer, _cycling(dealer, cycle), test) for cycle in cycles}
    best = max(routines, key=lambda cycle: fmean(routines[cycle]))
    routine = fmean(routines[best])
    if ROUTINE in routines:
        _warn_if_beaten(game.name, best, routines)
    watching = [name for name in WATCHING if name in (*game.bots, *references)]
    better = {f"bot/{name}": fmean(scores_with_panel(dealer, f"bot/{name}", test)) for name in watching}
    if "informed" not in watching:
        better["the best of its bots for each kind of partner"] = _by_kind(dealer, plain, trial, test)

    gain = max(0, max(better.values()) - routine)
    scores = "; ".join(f"{who} {score:.2f}" for who, score in better.items())
    return (
        f"Adapting is worth up to {gain:.2f}{', so this game hardly tests it' * (gain < SLIGHT)}. On {len(test)} "
        f"instances, the best non-adaptive play found ({_in_words(best)}) scores {routine:.2f}; {scores}."
    )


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
    return fmean(scores_with_panel(dealer, chosen[partner_on(dealer.game, index)], [index])[0] for index in test)


def _warn_if_beaten(game: str, best: Cycle, routines: dict[Cycle, list[float]]) -> None:
    """Only by more than luck."""
    gains = [one - other for one, other in zip(routines[best], routines[ROUTINE], strict=True)]
    if fmean(gains) > max(SLIGHT, 2 * stdev(gains) / math.sqrt(len(gains))):
        log.warning("%s: %s beats bot/routine by %.2f. Make that the routine", game, _in_words(best), fmean(gains))


def _cycling(dealer: Dealer, cycle: Cycle) -> Policy:
    policies = [bot_policy(dealer.game, name) for name in cycle]
    return lambda request: policies[request.move % len(policies)](request)


def _in_words(cycle: Cycle) -> str:
    return ", ".join(f"bot/{name}" for name in cycle) + " in turn" * (len(cycle) > 1)
