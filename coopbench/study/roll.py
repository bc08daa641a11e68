"""study.jsonl: who has joined and what they have played, so that a study outlives its server."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ..contracts.record import Stored


class Joined(Stored):
    kind: Literal["joined"] = "joined"
    person: str
    token_hash: str


class Seated(Stored):
    kind: Literal["seated"] = "seated"
    episode: str
    protocol: str
    index: int
    players: tuple[str, ...]


class Closed(Stored):
    kind: Literal["closed"] = "closed"
    episode: str
    verdict: str


class Dismissed(Stored):
    """A participant's study has ended early."""

    kind: Literal["dismissed"] = "dismissed"
    person: str
    excused: bool = Field(description="Whether it was through no fault of theirs.")


Event = Joined | Seated | Closed | Dismissed
RollLine: Any = Annotated[Event, Field(discriminator="kind")]
