"""Episodes among bots, played on the spot with no runner and no folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random

from ..contracts.game import Bot, Game
from ..contracts.player import Request
from ..format.identity import bot_identity
from ..plan.dealer import Dealer
from ..plan.seating import seatings
from .episode import Episode
from .stepping import step

Policy = Callable[[Request], str]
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


def play_out(dealer: Dealer, index: int, team: Sequence[Policy], prompted: bool = False) -> Episode:
    """A finished episode, with empty prompts unless `prompted`.

    Every word counts as existing, since a validator might need a network.
    """
    episode = Episode(dealer, index, [_ANY_BOT] * len(team), reject=lambda words: (), prompted=prompted)
    step(episode, lambda request: team[request.seat](request))
    return episode


def panel_teams(dealer: Dealer, role: str | None = None) -> Iterator[list[str | None]]:
    """Each team that a player has with the panel: by seat, an anchor's name, or None for the player."""
    for anchor in dealer.game.panel:
        for _, team in seatings(dealer.protocol.roles, "", anchor, role, dealer.seatings):
            yield [name or None for name in team]


def scores_with_panel(dealer: Dealer, player: Policy, instances: Iterable[int], role: str | None = None) -> list[float]:
    """A player's score in each episode that `--with panel` would give it on these instances."""
    teams = [[bot_policy(dealer.game, name) if name else player for name in team] for team in panel_teams(dealer, role)]
    return [play_out(dealer, index, team).outcome.score for index in instances for team in teams]
