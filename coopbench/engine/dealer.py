"""Dealing: from a game, its settings and a seed to numbered instances; and how two players fill its seats."""

import json
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, Self, get_args, get_origin

from pydantic.fields import FieldInfo

from ..contracts.game import Game, Instance
from ..contracts.hooks import Reject, Validator
from ..contracts.settings import Settings, WordSettings
from ..errors import UsageError, validated
from ..format.identity import Control, Protocol, Split
from ..format.manifest import Seatings
from ..format.record import Record
from ..frozen import seed_of
from ..registry import Registry


class Dealer:
    """A protocol together with the game that plays it."""

    def __init__(
        self,
        game: Game,
        settings: Settings,
        seed: int,
        source: str | None = None,
        split: Split = "test",
        control: Control | None = None,
    ) -> None:
        self.game, self.settings = game, settings
        self.stream: object = seed if split == "test" else (split, seed)
        """What all of its randomness starts from. A run's is a number, so no seed leads to the training instances."""
        self.protocol = Protocol(
            game=game.name,
            version=game.version,
            roles=tuple(game.roles(settings) if callable(game.roles) else game.roles),
            settings=settings.model_dump(mode="json"),
            seed=seed,
            source=source,
            split=split,
            control=control,
        )
        self.seatings: Seatings | None = None
        if game.seatings:
            self.seatings = tuple(tuple(held) for held in game.seatings(settings))
            seats = set(range(len(self.protocol.roles)))
            if not self.seatings or not all(held and seats.issuperset(held) for held in self.seatings):
                raise UsageError(f"{game.name}: seatings must give lists of seats, from 0 to {len(seats) - 1}")

    @classmethod
    def typed(cls, game: Game, values: Mapping[str, Any], seed: int, split: Split = "test") -> Self:
        """From settings as a user typed them, where a list is written 1,2,3."""
        parsed = dict(values)
        for name, field in game.settings.model_fields.items():
            if isinstance(values.get(name), str) and _is_list(field):
                parsed[name] = values[name].strip("[]").replace(",", " ").split()
        return cls(game, validated(game.settings, parsed, f"{game.name} setting"), seed, split=split)

    @classmethod
    def stored(cls, protocol: Protocol, registry: Registry) -> Self:
        """From a protocol in run.json. Raises `UsageError` if that version of the game is not installed."""
        game = registry.games[protocol.versioned]
        settings = validated(game.settings, protocol.settings, "setting")
        return cls(game, settings, protocol.seed, protocol.source, protocol.split, protocol.control)

    def under(self, control: Control) -> "Dealer":
        """The dealer of a control, which has the same instances, partners and seeds."""
        return Dealer(self.game, self.settings, self.protocol.seed, self.protocol.source, self.protocol.split, control)

    def instance(self, index: int) -> Instance:
        return self.game.deal(self.settings, Random(seed_of(self.stream, self.game.name, index)))

    def most_moves(self, seat: int) -> int | None:
        """The most times that a seat is asked, retries aside, if the game says."""
        most = self.game.max_moves(self.settings) if self.game.max_moves else None
        return most[seat] if isinstance(most, Sequence) else most

    def instance_of(self, record: Record) -> Instance:
        """Deal a record's instance again. An imported one was never dealt, so it is taken as recorded."""
        if self.protocol.source:
            return self.game.instance.model_validate_json(json.dumps(record.instance))
        return self.instance(record.index)

    def validator(self, registry: Registry) -> tuple[Validator, Reject] | None:
        """The word validator that the settings name, connected; None if this is no word game."""
        if not isinstance(self.settings, WordSettings):
            return None
        validator = registry.validators[self.settings.validator]
        return validator, validator.connect(self.settings.language)


def _is_list(field: FieldInfo) -> bool:
    # A field with a validator of its own, such as a Vocabulary, takes the text as it is.
    if any(hasattr(constraint, "func") for constraint in field.metadata):
        return False
    types = (field.annotation, *get_args(field.annotation))
    return any(get_origin(kind) in (tuple, list) for kind in types)


def seatings(
    roles: Sequence[str], player: str, partner: str, only: str | None = None, chosen: Seatings | None = None
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The player's role and the team, for each way in which two players fill the seats.

    `only` keeps those in which the player has that role. `chosen` are the game's own seatings, if it has any.
    """
    for held in chosen or usual_seatings(roles):
        role = roles[held[0]] if held else roles[0]
        if only in (None, role):
            yield role, tuple(player if seat in held else partner for seat in range(len(roles)))


def usual_seatings(roles: Sequence[str]) -> Seatings:
    """All the seats of each role in turn. Where there is only one role, the even seats and then the odd ones."""
    seats = range(len(roles))
    if len(set(roles)) == 1:
        return tuple(seats[::2]), tuple(seats[1::2])
    return tuple(tuple(seat for seat in seats if roles[seat] == role) for role in dict.fromkeys(roles))


def one_seat(team: tuple[str, ...], person: str) -> tuple[str, ...] | None:
    """The team with a person in one seat only, since two seats would show them what one may not know."""
    others = [name for name in team if name != person]
    if not others:
        return None
    first = team.index(person)
    return tuple(others[0] if name == person and seat != first else name for seat, name in enumerate(team))
