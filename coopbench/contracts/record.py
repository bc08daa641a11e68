"""The record of a finished episode: one line of episodes.jsonl."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from .data import Frozen, Text, digest

Kind = Literal["model", "bot", "human"]
LONGEST_LIST = 20


class Stored(Frozen):
    model_config = ConfigDict(strict=True)


class Protocol(Stored):
    """All that makes two scores comparable."""

    game: str
    version: int
    roles: tuple[str, ...] = Field(min_length=1, description="The role of each seat.")
    settings: dict[str, JsonValue]
    seed: int
    source: str | None = Field(default=None, description="The data set that the instances were imported from.")

    @cached_property
    def brief(self) -> "Protocol":
        """The same protocol, with each long list replaced by its length and hash."""
        settings = {
            key: f"{len(value)} entries, hash {digest(value)}"
            if isinstance(value, list) and len(value) > LONGEST_LIST
            else value
            for key, value in self.settings.items()
        }
        return Protocol(**self.model_dump(exclude={"settings"}), settings=settings)

    @cached_property
    def id(self) -> str:
        return digest(self.brief.model_dump())

    @cached_property
    def facts(self) -> dict[str, JsonValue]:
        """What two protocols of one game can differ in."""
        source = {"source": self.source} if self.source else {}
        return {"version": self.version, "seed": self.seed, **source, **self.brief.settings}


class Identity(Stored):
    """Who a player is: all that can change its replies."""

    name: str
    kind: Kind
    model: str
    revision: str | None = None
    options: dict[str, JsonValue] = {}

    @cached_property
    def facts(self) -> dict[str, JsonValue]:
        """What two players of one name can differ in."""
        return {"model": self.revision or self.model, **self.options}

    @cached_property
    def id(self) -> str:
        return digest([self.name, self.facts])


class Usage(Stored):
    """What one call used. Null is unknown, which is not zero."""

    input_tokens: int | None = Field(default=None, ge=0)
    output_tokens: int | None = Field(default=None, ge=0)
    reasoning_tokens: int | None = Field(default=None, ge=0, description="The part of the output spent on reasoning.")
    cost: float | None = Field(default=None, ge=0, description="US dollars.")
    seconds: float | None = None
    temperature: float | None = Field(default=None, description="As sent; null if none was.")
    model: Text | None = Field(default=None, description="The model that answered, as its provider names it.")
    day: str | None = Field(default=None, description="When a model answered, in UTC, as YYYY-MM-DD.")


class Move(Stored):
    """One message to a seat, and its reply."""

    kind: Literal["move"] = "move"
    seat: int = Field(ge=0)
    prompt: str
    reply: str
    reasoning: str = ""
    status: Literal["ok", "unreadable", "cut_off"] = "ok"
    forfeit: bool = Field(default=False, description="Whether this was the seat's last try, and failed.")
    usage: Usage | None = None


class Lookup(Stored):
    """One question to the word validator, and its answer."""

    kind: Literal["lookup"] = "lookup"
    words: tuple[str, ...]
    rejected: tuple[str, ...]


Event = Annotated[Move | Lookup, Field(discriminator="kind")]


class Record(Stored):
    """A finished episode."""

    schema_version: Literal[1] = 1
    id: str = Field(description="A hash of the protocol and the team, then the index.")
    game: str
    protocol: str = Field(description="A hash of the terms.")
    index: int = Field(ge=0, description="The number of the instance.")
    players: tuple[str, ...] = Field(description="Names, in seat order.")
    ending: str
    score: float = Field(ge=0, le=1)
    imported: bool = Field(default=False, description="Whether it was played outside coopbench.")
    checksum: str = Field(description="A hash of the replies, to catch edits that leave the moves the same.")
    terms: Protocol
    team: tuple[Identity, ...]
    instance: dict[str, JsonValue]
    outcome: dict[str, JsonValue]
    events: tuple[Event, ...]

    @model_validator(mode="after")
    def _seats_exist(self) -> Self:
        seats = len(self.terms.roles)
        if not len(self.players) == len(self.team) == seats or any(move.seat >= seats for move in self.moves):
            raise ValueError(f"the players, the team and the moves must fit the {seats} seats")
        return self

    @property
    def moves(self) -> list[Move]:
        """The events that are replies."""
        return [event for event in self.events if event.kind == "move"]


def team_id(protocol: Protocol, team: Sequence[Identity]) -> str:
    return digest([protocol.id, [player.id for player in team]])


def episode_id(protocol: Protocol, index: int, team: Sequence[Identity]) -> str:
    return f"{team_id(protocol, team)}-{index}"


def team_of(episode: str) -> str:
    return episode.partition("-")[0]


def checksum(events: Iterable[Event]) -> str:
    return digest([(event.seat, event.reply, event.reasoning) for event in events if event.kind == "move"])


def differences(old: dict[str, JsonValue], new: dict[str, JsonValue]) -> str:
    """Say in words how two sets of facts differ."""
    return "; ".join(
        f"{key} is {new.get(key, 'unset')}, not {old.get(key, 'unset')}"
        for key in old | new
        if old.get(key) != new.get(key)
    )
