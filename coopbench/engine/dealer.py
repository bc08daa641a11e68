"""Dealing: from a game, its settings and a seed to numbered instances, each with its partner and its seats."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from random import Random
from typing import Any, Self, get_args, get_origin

from pydantic.fields import FieldInfo

from ..contracts.asking import Briefing
from ..contracts.game import Bot, Game, Habits, Instance
from ..contracts.hooks import Reject, Validator
from ..contracts.settings import Settings, WordSettings
from ..errors import UsageError, validated
from ..format.identity import DRAWN, Control, PlayerIdentity, Protocol, Split
from ..format.manifest import Seatings
from ..format.record import Partner, Record
from ..frozen import digest, seed_of
from ..registry import Registry

INFORMED = "bot/informed"
MOST_DRAWS = 1_000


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

    def drawn_partner(self, index: int, team: Iterable[PlayerIdentity]) -> Partner | None:
        """What a record says of a team's drawn partner, if it has one."""
        kind = partner_kind_in(team)
        if kind is None:
            return None
        return Partner(kind=kind, habits=drawn_habits(self, index, kind).model_dump(mode="json"))

    def bot_in(self, index: int, team: Sequence[PlayerIdentity], seat: int) -> Bot:
        """What plays a bot's seat in one episode."""
        model, population, kind = team[seat].model, self.game.population, partner_kind_in(team)
        if population and kind:
            if model.startswith(DRAWN):
                return partial(population.partner, drawn_habits(self, index, kind))
            if model == INFORMED and population.informed:
                return partial(population.informed, drawn_habits(self, index, kind))
        return self.game.bots[model.removeprefix("bot/")]

    def can_be_told(self, is_prompted: bool = False) -> bool:
        """Whether there is anything to tell: the habits of drawn partners, or the game's `secrets`."""
        game = self.game
        kinds = game.population.kinds if game.population and not is_prompted else ()
        describe_themselves = kinds and all(drawn_habits(self, 0, kind).describe() for kind in kinds)
        return bool(describe_themselves or (game.secrets and (kinds or is_prompted)))

    def briefing_for(self, index: int, team: Sequence[PlayerIdentity]) -> Briefing | None:
        """What the player is told on one instance: under Told, or if it is `bot/informed` in a game with secrets."""
        game = self.game
        if self.protocol.control != "told" and not (game.secrets and any(each.model == INFORMED for each in team)):
            return None
        kind, secrets = partner_kind_in(team), None
        habits = drawn_habits(self, index, kind) if kind else None
        described = habits and habits.describe()
        parts = [f"Before you play, here is how your partner plays. {described}"] if described else []
        if game.secrets:
            own_seat = next(seat for seat, player in enumerate(team) if not is_of_panel(player))
            secrets = game.secrets(self.instance(index), own_seat)
            parts.append(str(secrets))
        return Briefing("\n".join([*parts, "Now to the game."]), habits, secrets)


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


@lru_cache(maxsize=4096)  # a partner needs its habits at every move
def drawn_habits(dealer: Dealer, index: int, kind: str) -> Habits:
    """Those of an instance's partner of one kind, which are the same for every player.

    They have a generator of their own, so that the instance gives nothing of them away.
    """
    game, split = dealer.game, dealer.protocol.split
    rng = Random(seed_of(dealer.stream, game.name, index, kind))
    assert game.population is not None
    for _ in range(MOST_DRAWS):
        habits = game.population.draw(kind, dealer.settings, rng)
        # Half of all habits are kept for training. That depends on the habits alone, so it holds for every seed.
        is_for_training = int(digest(habits.defining()), 16) % 2 == 1
        if is_for_training == (split == "train"):
            return habits
    raise UsageError(f"{game.name} drew no {kind} partner for the {split} split; give that kind more varied habits")


def is_drawn(player: PlayerIdentity) -> bool:
    """Whether it is a kind of partner, and so another bot on each instance."""
    return player.kind == "bot" and player.model.startswith(DRAWN)


def is_of_panel(player: PlayerIdentity) -> bool:
    """Whether it is that, or a model that stands for a kind."""
    return is_drawn(player) or player.name.startswith(DRAWN)


def partner_kind_in(team: Iterable[PlayerIdentity]) -> str | None:
    return next((player.model.removeprefix(DRAWN) for player in team if is_drawn(player)), None)
