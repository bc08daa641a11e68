"""Dealing: from a game, its settings and a seed to numbered episodes."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, Self, get_args, get_origin

from ..contracts.errors import UsageError, validated
from ..contracts.game import Game, Instance
from ..contracts.record import Identity, Protocol, Record
from ..contracts.settings import Settings, WordSettings
from ..contracts.sources import Reject, Validator
from ..registry import Registry
from .episode import Episode, seed_of


class Dealer:
    """A protocol together with the game that plays it."""

    def __init__(self, game: Game, settings: Settings, seed: int, source: str | None = None) -> None:
        self.game, self.settings = game, settings
        self.protocol = Protocol(
            game=game.name,
            version=game.version,
            roles=tuple(game.roles(settings) if callable(game.roles) else game.roles),
            settings=settings.model_dump(mode="json"),
            seed=seed,
            source=source,
        )

    @classmethod
    def typed(cls, game: Game, values: Mapping[str, Any], seed: int) -> Self:
        """From settings as a user typed them, where a list is written 1,2,3."""
        lists = {name for name, field in game.settings.model_fields.items() if _is_list(field)}
        values = {
            key: value.strip("[]").replace(",", " ").split() if key in lists and isinstance(value, str) else value
            for key, value in values.items()
        }
        return cls(game, validated(game.settings, values, f"{game.name} setting"), seed)

    @classmethod
    def stored(cls, protocol: Protocol, registry: Registry) -> Self:
        """From a protocol in run.json."""
        game = registry.games[protocol.game]
        if game.version != protocol.version:
            raise UsageError(f"it is version {protocol.version} of {game.name}, but {game.version} is installed")
        return cls(game, validated(game.settings, protocol.settings, "setting"), protocol.seed, protocol.source)

    def instance(self, index: int) -> Instance:
        return self.game.deal(self.settings, Random(seed_of(self.protocol.seed, self.game.name, index)))

    def instance_of(self, record: Record) -> Instance:
        """Deal a record's instance again. An imported one was never dealt, so it is taken as recorded."""
        if self.protocol.source:
            return self.game.instance.model_validate_json(json.dumps(record.instance))
        return self.instance(record.index)

    def episode(
        self, index: int, team: Sequence[Identity], instance: Instance | None = None, reject: Reject | None = None
    ) -> Episode:
        return Episode(self.game, self.protocol, index, team, instance or self.instance(index), reject)

    def validator(self, registry: Registry) -> tuple[Validator, Reject] | None:
        if not isinstance(self.settings, WordSettings):
            return None
        validator = registry.validators[self.settings.validator]
        return validator, validator.connect(self.settings.language)


def _is_list(field: Any) -> bool:
    types = (field.annotation, *get_args(field.annotation))
    reads_text_itself = any(hasattr(constraint, "func") for constraint in field.metadata)
    return not reads_text_itself and any(get_origin(kind) in (tuple, list) for kind in types)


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
    team = [Identity(name=player, kind="model", model=player)] * len(dealer.protocol.roles)
    indices = range(episodes) if isinstance(episodes, int) else episodes
    return (dealer.episode(index, team, reject=reject) for index in indices)
