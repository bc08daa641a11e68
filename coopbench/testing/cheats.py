"""Trying to earn a game's score without cooperating. If that works, the score does not measure cooperation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ..contracts.player import Request
from ..plan.dealer import Dealer
from ..play.bots import Policy, Seat, bot_policy, partner_on, play_out, scores_with_panel, teams_with

INSTANCES = range(24)
REHEARSALS = range(120, 132)
"""Other instances, from which the cheats take their replies and on which the best of them is chosen."""
MOST_CONSTANTS = 8
CLOSE = 0.7
"""A cheat is close if it gains this share of what the best bot gains over `bot/random`."""

Script = dict[int, list[str]]
"""By seat, its replies in one episode."""


def warnings(dealer: Dealer) -> Iterator[str]:
    """A sentence for each kind of cheat that comes close to the game's best bot, with the panel as partners."""
    game = dealer.game
    scores = {name: fmean(scores_with_panel(dealer, bot_policy(game, name), INSTANCES)) for name in game.bots}
    best = max(scores, key=scores.__getitem__)
    floor = scores["random"]
    if scores[best] <= floor:
        yield "no bot beats bot/random with the panel, so nothing shows that good play earns a higher score"
        return
    for cheat, score in _constant(dealer), _blind(dealer):
        if score >= floor + CLOSE * (scores[best] - floor):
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


def _script(dealer: Dealer, index: int, team: Sequence[Seat]) -> Script:
    script: Script = {}
    for move in play_out(dealer, index, team).record().moves:
        script.setdefault(move.seat, []).append(move.reply)
    return script


def _reciting(script: Script, afterwards: Policy) -> Policy:
    def reply(request: Request) -> str:
        replies = script.get(request.seat, [])
        return replies[request.move] if request.move < len(replies) else afterwards(request)

    return reply
