"""Episodes among bots, played on the spot with no runner and no folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random
from statistics import fmean

from ..contracts.game import Bot, Game
from ..contracts.player import Request
from ..format.identity import bot_identity
from .dealer import Dealer, seatings
from .episode import Episode, step
from .partners import bot_in

Policy = Callable[[Request], str]
Seat = str | Policy
"""What holds a seat: a bot or a kind of partner, as it is written for `run`; or a policy."""
_ANY_BOT = bot_identity("bot")


def bot_policy(game: Game, name: str) -> Policy:
    """One of a game's bots, seeded as in a run."""
    return partial(bot_reply, game.bots[name])


def bot_reply(bot: Bot, request: Request) -> str:
    """What a bot says to a request. Its generator depends on the request alone."""
    reply = bot(request.view, Random(request.seed))
    if not isinstance(reply, str):
        raise TypeError(f"a bot replies with text, and not a {type(reply).__name__}")
    return reply


def play_out(dealer: Dealer, index: int, team: Sequence[Seat], prompted: bool = False) -> Episode:
    """A finished episode, with empty prompts unless `prompted`.

    Every word counts as existing, since a validator might need a network.
    """
    identities = [bot_identity(each) if isinstance(each, str) else _ANY_BOT for each in team]
    policies = [
        partial(bot_reply, bot_in(dealer, index, identities, seat)) if isinstance(each, str) else each
        for seat, each in enumerate(team)
    ]
    episode = Episode(dealer, index, identities, reject=lambda words: (), prompted=prompted)
    step(episode, lambda request: policies[request.seat](request))
    return episode


def partner_on(game: Game, index: int) -> str:
    """The kind whose turn an instance is."""
    return game.panel[index % len(game.panel)]


def teams_with(dealer: Dealer, partner: str, role: str | None = None) -> Iterator[list[str | None]]:
    """Each team that a player has with a partner: by seat, the partner's name, or None for the player."""
    for _, team in seatings(dealer.protocol.roles, "", partner, role, dealer.seatings):
        yield [name or None for name in team]


def scores_with_panel(dealer: Dealer, player: Seat, instances: Iterable[int], role: str | None = None) -> list[float]:
    """On each of these instances, a player's mean over its teams with the partner whose turn it is."""
    scores = []
    for index in instances:
        teams = ([name or player for name in team] for team in teams_with(dealer, partner_on(dealer.game, index), role))
        scores.append(fmean(play_out(dealer, index, team).outcome.score for team in teams))
    return scores
