"""`deal`: episodes to step by hand, as a training loop does."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..contracts.game import Game
from ..format.identity import PlayerIdentity
from ..plan.dealer import Dealer
from ..play.episode import Episode
from ..registry import Registry


def deal(
    game: str | Game,
    episodes: int | Iterable[int] = 1,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    player: str = "policy",
    registry: Registry | None = None,
) -> Iterator[Episode]:
    """Deal episodes to step yourself, on the instances that `run` uses for the same seed and settings.

    `episodes` is how many, or the instances' numbers. `player` names every seat in the records.
    """
    registry = registry or Registry()
    dealer = Dealer.typed(registry.games[game] if isinstance(game, str) else game, settings or {}, seed)
    _, reject = dealer.validator(registry) or (None, None)
    team = [PlayerIdentity(name=player, kind="model", model=player)] * len(dealer.protocol.roles)
    indices = range(episodes) if isinstance(episodes, int) else episodes
    return (Episode(dealer, index, team, reject=reject) for index in indices)
