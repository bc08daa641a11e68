"""A study's files: study.jsonl, abandoned.jsonl, and the private file outside its folder.

The first has all that has happened to its people, so that it outlives its server. Only the last names a worker.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from . import Versioned
from .record import Event

Phase = Literal["practice", "lobby", "playing", "result", "done", "left", "dismissed"]
Fact = Literal["moved", "waited", "warned", "away", "back", "owed"]


class _Entry(Versioned):
    time: datetime | None = Field(default=None, description="Null if format 1 wrote it.")


class Opened(_Entry):
    """The server has started, or has woken after a stall."""

    kind: Literal["opened"] = "opened"
    episodes: int = Field(description="How many each person who joins from now on is to finish.")
    consent: str | None = Field(description="The text that people accept from now on.")
    patience: float | None = Field(default=None, description="Seconds. Null before format 3.")
    excuses: bool = Field(
        default=False, description="Before format 3, whether an outage earned the code for all who were taking part."
    )


class Alive(_Entry):
    """The server is up, though nothing else has happened for a while."""

    kind: Literal["alive"] = "alive"


class Joined(_Entry):
    """A person has joined, under a pseudonym."""

    kind: Literal["joined"] = "joined"
    person: str
    token_hash: str
    consented: bool | None = Field(default=None, description="Null if no consent was asked, or format 1 wrote it.")
    practice: bool = Field(default=False, description="Whether they start with a practice game.")


class Seated(_Entry):
    """An episode has begun, and its people are playing."""

    kind: Literal["seated"] = "seated"
    episode: str
    protocol: str
    index: int
    players: tuple[str, ...]


class Closed(_Entry):
    """An episode is over, finished or not. Those of its people who were still playing see its result."""

    kind: Literal["closed"] = "closed"
    episode: str
    verdict: str = Field(description="What they were told.")
    counts: bool = Field(default=True, description="Whether it is one of the episodes that they are to finish.")


class Entered(_Entry):
    """A person has gone on to a phase, for any other reason than those above."""

    kind: Literal["entered"] = "entered"
    person: str
    phase: Phase
    reason: str = ""


class Noted(_Entry):
    """A fact about a person that bears on their pay."""

    kind: Literal["noted"] = "noted"
    person: str
    fact: Fact = Field(
        description="Their first move; a wait that a partner or we broke off; before format 4, a warning that "
        "reached them; their page gone or idle, and in use again; or that they are owed the code."
    )
    reason: str = ""


StudyEntry = Opened | Alive | Joined | Seated | Closed | Entered | Noted
StudyLine: Any = Annotated[StudyEntry, Field(discriminator="kind")]


class Abandoned(Versioned):
    """An episode that was given up, with all that had been played."""

    id: str
    protocol: str
    index: int = Field(ge=0)
    players: tuple[str, ...] = Field(description="Names, in seat order.")
    reason: str
    events: tuple[Event, ...]
    so_far: dict[str, JsonValue] | None = Field(
        description="The outcome if all further moves were forfeited, which has the games of a series that had ended. "
        "Null if the episode could not be replayed."
    )


class Served(Versioned):
    """A server has started. Tokens and the researcher's link are made from the secret."""

    kind: Literal["served"] = "served"
    secret: str
    port: int


class Worker(Versioned):
    """Who a participant is at Prolific or MTurk."""

    kind: Literal["worker"] = "worker"
    person: str
    worker: str
    submission: str | None = Field(description="Prolific's SESSION_ID, or MTurk's assignmentId.")


class Practised(Versioned):
    """A move in a person's practice game, which is kept only so that a restart does not lose it."""

    kind: Literal["practised"] = "practised"
    person: str
    move: str


PrivateEntry = Served | Worker | Practised
PrivateLine: Any = Annotated[PrivateEntry, Field(discriminator="kind")]
