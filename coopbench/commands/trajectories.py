"""`trajectories`: a bot's play on the train split, for a model to begin from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..contracts.game import Game
from ..errors import UsageError, unknown
from ..plan.order import MOST_EPISODES
from ..plan.partners import INFORMED
from ..plan.players import PANEL
from ..play.bots import bot_reply
from ..play.dealt import Dealt
from ..registry import Registry
from ..report.exports import chats_of
from .deal import deal

PLAYER = "learner"


def trajectories(
    game: str,
    *,
    player: str | None = None,
    partners: str | Sequence[str] = (),
    role: str | None = None,
    episodes: int = 200,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Iterator[str]:
    """The lines that `export(format="chat")` would give for a bot's seats, on so many instances for training.

    `player` is by default `bot/adaptive`, or else `bot/routine`, or else the game's first anchor. It sees only its
    view, as a model does. `partners` are by default the panel. The other arguments are as for `deal`.
    """
    if not 1 <= episodes <= MOST_EPISODES:
        raise UsageError(f"--episodes must be from 1 to {MOST_EPISODES:,}")
    registry = registry or Registry()
    rules = registry.games[game.lower()]
    name = _teacher(rules, player)
    arguments: dict[str, Any] = {"partners": partners or PANEL, "role": role, "seed": seed or 0, "settings": settings}
    dealt = deal(rules, episodes, player=PLAYER, registry=registry, **arguments)
    return (line for episode in dealt for line in _lines(episode, rules, name))


def _teacher(game: Game, player: str | None) -> str:
    if not game.bots:
        raise UsageError(f"{game.name} has no bot to learn from")
    if player is None:
        return next(name for name in ("adaptive", "routine", *game.anchors) if name in game.bots)
    if player == INFORMED and "informed" not in game.bots:
        raise UsageError(f"{INFORMED} knows what no prompt holds, so a model cannot learn its moves")
    if player.removeprefix("bot/") not in game.bots:
        raise unknown(f"{game.name} bot", player, [f"bot/{name}" for name in game.bots])
    return player.removeprefix("bot/")


def _lines(episode: Dealt, game: Game, bot: str) -> Iterator[str]:
    while not episode.done:
        request = episode.pending[0]
        episode.submit(request.seat, bot_reply(game.bots[bot], request))
    record = episode.record()
    own = [seat for seat, name in enumerate(record.players) if name == PLAYER]
    players = tuple(f"bot/{bot}" if name == PLAYER else name for name in record.players)
    for seat in own:
        yield from chats_of(record.model_copy(update={"players": players}), seat)
