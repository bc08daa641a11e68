"""`deal`: episodes to step by hand, as a training loop does."""

import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..contracts.game import Game
from ..format.identity import SELF, Split
from ..plan.deck import Deck
from ..plan.players import Who
from ..play.dealt import Dealt
from ..registry import Registry


def deal(
    game: str | Game,
    episodes: int | Iterable[int] = 1,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    player: str = "policy",
    partners: Who | Sequence[Who] = SELF,
    role: str | None = None,
    split: Split = "train",
    registry: Registry | None = None,
) -> Iterator[Dealt]:
    """Deal episodes to step yourself. `save` makes a run folder of them.

    Args:
        game: `NAME`, `NAME@VERSION` or a game.
        episodes: How many instances, or their numbers. Each is dealt to all its teams before the next. A number that
            comes again is a further try, with an id and seeds of its own.
        seed: Fixes the instances.
        settings: The game's settings, by name.
        player: Your name in the records.
        partners: `self`, `panel`, bots such as `bot/anchor-a`, or functions and classes as for `run`. The teams are
            those of `run`, and partners move by themselves.
        role: The one role that you take beside a partner. By default, each in turn.
        split: `test` has the instances and partners that `run` uses. `train` has others, whatever the seed.
        registry: The games and other parts. By default, those of the installed plugins.
    """
    deck = Deck(
        game, seed=seed, settings=settings, player=player, partners=partners, role=role, split=split, registry=registry
    )
    indices = map(operator.index, episodes) if isinstance(episodes, Iterable) else deck.instances(episodes)
    return (Dealt(deck, job) for index, rollout in _numbered(indices) for job in deck.jobs_at(index, rollout))


def _numbered(indices: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each with how often it has come before."""
    seen: Counter[int] = Counter()
    for index in indices:
        yield index, seen[index]
        seen[index] += 1
