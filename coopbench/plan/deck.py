"""All the episodes that one call of `deal` could give."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, get_args

from ..contracts.game import Game
from ..errors import UsageError, unknown
from ..format.identity import SELF, PlayerIdentity, Split
from ..registry import Registry
from .order import order_of
from .plan import Job, Plan
from .planning import Planner, make_plan
from .players import Connector, Who, checked_name


class Deck:
    """Its arguments are those of `deal`. A pickle holds only those, and the other process plans the same episodes."""

    def __init__(
        self,
        game: str | Game,
        *,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        player: str = "policy",
        partners: Who | Sequence[Who] = SELF,
        role: str | None = None,
        split: Split = "train",
        registry: Registry | None = None,
    ) -> None:
        if split not in get_args(Split):
            raise unknown("split", split, get_args(Split))
        self.player = checked_name(player)
        connector = Connector(registry or Registry())
        caller = connector.spec_for(PlayerIdentity(name=player, kind="model", model=player))
        name, games = (game, []) if isinstance(game, str) else (game.name, [game])
        given = {"games": name, "players": caller, "with": connector.specs(partners) or SELF, "role": role}
        # numpy's integers print otherwise than Python's, and so would seed other instances.
        order = order_of(given | {"seed": operator.index(seed), "set": settings}, split)
        self.plan = make_plan([order], connector, games=games, add=Planner.add_empty_teams)
        _require_no_calls(self.plan)
        (self.protocol,) = (dealer.protocol for dealer in self.plan.dealers.values())
        # The version and the settings as they were read, since another machine may have other packages and files.
        self._arguments: dict[str, Any] = {
            "game": self.protocol.versioned if isinstance(game, str) else game,
            "seed": self.protocol.seed,
            "settings": self.protocol.settings,
            "player": player,
            "partners": partners,
            "role": role,
            "split": split,
            "registry": connector.registry,
        }

    def with_seed(self, seed: int) -> "Deck":
        """The same with other instances."""
        arguments: dict[str, Any] = {**self._arguments, "seed": seed}
        return Deck(**arguments)

    def instances(self, count: int) -> Sequence[int]:
        """The numbers of those that `run` plays for this `--episodes`."""
        (contest,) = self.plan.contests
        return contest.instances(count) if contest.seats_in_turn else range(count)

    def jobs_at(self, index: int, rollout: int = 0) -> list[Job]:
        """One for each of the caller's teams on an instance."""
        return self.plan.jobs_at(self.protocol.id, index, rollout)

    def __deepcopy__(self, memo: object) -> "Deck":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        identities = {name: player.identity for name, player in self.plan.players.items()}
        return bytes(cloudpickle.dumps((self._arguments, identities)))


def _require_no_calls(plan: Plan) -> None:
    for name, player in plan.players.items():
        if player.connection and not player.is_agent:
            raise UsageError(
                f"deal makes no calls, so {name} cannot be a partner; use bots or functions, play its seats too, or "
                "play through `coopbench openenv`"
            )


@lru_cache(maxsize=64)  # a worker is sent many episodes of one deck
def _unpickled(data: bytes) -> Deck:
    import cloudpickle

    arguments, identities = cloudpickle.loads(data)
    deck = Deck(**arguments)
    for name, player in deck.plan.players.items():  # a function's hash may not survive the journey
        deck.plan.players[name] = replace(player, identity=identities[name])
    return deck
