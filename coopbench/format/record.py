"""episodes.jsonl: the record of each finished episode."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, JsonValue, model_validator

from ..frozen import digest
from ..text import Text
from . import Stored, Versioned
from .identity import PlayerIdentity, Protocol

Status = Literal["ok", "unreadable", "cut_off"]
Mark = Literal["format", "rule", "blunder", "misread", "unclear"]
"""No move could be read; the rules forbid it; it is bad by what the seat could see, whoever the partner is; the seat
took its partner to mean something else; the partner took the seat to mean something else."""
MARKS: tuple[Mark, ...] = get_args(Mark)
Measured = dict[str, tuple[float, float] | str]
"""By the name of a metric, or of one of its parts."""


class Usage(Stored):
    """What one call used. Null is unknown, which is not zero."""

    input_tokens: int | None = Field(default=None, ge=0)
    output_tokens: int | None = Field(default=None, ge=0)
    reasoning_tokens: int | None = Field(default=None, ge=0, description="The part of the output spent on reasoning.")
    cached_tokens: int | None = Field(default=None, ge=0, description="The part of the input read from a cache.")
    cache_write_tokens: int | None = Field(default=None, ge=0, description="The part of the input put into a cache.")
    cost: float | None = Field(default=None, ge=0, description="US dollars.")
    presumed: float | None = Field(default=None, ge=0, description="If the cost is unknown, the most that it can be.")
    tier: Text | None = Field(default=None, description="The tier, speed and region that answered, such as flex.")
    seconds: float | None = None
    temperature: float | None = Field(default=None, description="As sent; null if none was.")
    model: Text | None = Field(default=None, description="The model that answered, as its provider names it.")
    day: str | None = Field(default=None, description="When a model answered, in UTC, as YYYY-MM-DD.")


TOKEN_COUNTS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cache_write_tokens")


class AgentCall(Stored):
    """What an agent sent to its model, and what came back."""

    messages: tuple[dict[str, str], ...]
    reply: str
    reasoning: str = ""
    cut_off: bool = False


AgentCalls = Annotated[
    tuple[AgentCall, ...],
    Field(exclude_if=lambda calls: not calls, description="An agent's calls for this reply. The usage is their sum."),
]


class Move(Stored):
    """One message to a seat, and its reply."""

    kind: Literal["move"] = "move"
    seat: int = Field(ge=0)
    prompt: str
    afresh: bool = Field(default=False, description="Whether it was sent by itself, in a game that keeps no history.")
    reply: str
    reasoning: str = ""
    notes: JsonValue = Field(default=None, description="What the player attached, such as tool calls. No seat sees it.")
    status: Status = "ok"
    read: str | None = Field(default=None, description="The move that it was read as. Null before format 3.")
    problem: str | None = Field(default=None, description="Why it was refused, as the seat was told.")
    forfeit: bool = Field(default=False, description="Whether this was the seat's last try, and failed.")
    turn: int | None = Field(default=None, description="The turn that it belongs to, from 1. Null before format 3.")
    line: str | None = Field(default=None, description="What came of it, in the game's words, if it has any.")
    mark: Mark | None = Field(default=None, description="What was wrong with it, by the game's rules for marks.")
    lost: bool = Field(default=False, description="Whether the game says that this move lost it.")
    usage: Usage | None = None
    calls: AgentCalls = ()


GAMES_WORDS = ("read", "problem", "turn", "line", "mark", "lost")
"""The fields of a `Move` that say what the game made of the reply. Formats 1 and 2 have none of them."""


class Lookup(Stored):
    """One question to the word validator, and its answer."""

    kind: Literal["lookup"] = "lookup"
    words: tuple[str, ...]
    rejected: tuple[str, ...]


Event = Annotated[Move | Lookup, Field(discriminator="kind")]


class Partner(Stored):
    """The partner that was drawn for an instance."""

    kind: str
    habits: dict[str, JsonValue]


class Record(Versioned):
    """A finished episode."""

    id: str = Field(description="A hash of the protocol and the team, then the index, then any rollout.")
    game: str
    protocol: str = Field(description="A hash of the terms.")
    index: int = Field(ge=0, description="The number of the instance.")
    rollout: int = Field(
        default=0, ge=0, exclude_if=lambda rollout: not rollout, description="Which try at it, in a training loop."
    )
    players: tuple[str, ...] = Field(description="Names, in seat order.")
    ending: str
    score: float = Field(ge=0, le=1)
    imported: bool = Field(default=False, description="Whether it was played outside coopbench.")
    checksum: str = Field(description="A hash of the replies, to catch edits that leave the moves the same.")
    terms: Protocol
    team: tuple[PlayerIdentity, ...]
    instance: dict[str, JsonValue]
    partner: Partner | None = Field(default=None, description="Null unless it was drawn from the game's population.")
    outcome: dict[str, JsonValue]
    events: tuple[Event, ...]
    result: str | None = Field(default=None, description="The outcome in the game's own words. Null before format 3.")
    metrics: Measured = Field(
        default={}, description="The game's own: a numerator and a denominator, or why it failed."
    )
    seal: str | None = Field(default=None, description="A hash of what the game made of the replies, to catch edits.")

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


def is_spoilt_for_people(record: Record) -> bool:
    """Whether people played it with a model or a bot that forfeited."""
    kinds = [player.kind for player in record.team]
    return "human" in kinds and any(move.forfeit and kinds[move.seat] != "human" for move in record.moves)


def was_billed(usage: Usage) -> bool:
    """Whether a call is known to have used anything, or is counted as if it had."""
    return bool(usage.cost or usage.input_tokens or usage.presumed)


def seal(record: Record) -> str:
    """A hash of all that a reader takes from a record without playing it again."""
    readings = [(move.status, *(getattr(move, name) for name in GAMES_WORDS)) for move in record.moves]
    partner = record.partner and record.partner.model_dump()
    return digest([record.score, record.ending, record.outcome, record.result, record.metrics, readings, partner])


def checksum(events: Iterable[Event]) -> str:
    """A hash of what each seat said, thought, noted and sent. Format 1 had no notes, and its checksums must hold."""
    return digest([_said(event) for event in events if event.kind == "move"])


def _said(move: Move) -> list[object]:
    notes = [] if move.notes is None else [move.notes]
    return [move.seat, move.reply, move.reasoning, *notes, *(call.model_dump() for call in move.calls)]
