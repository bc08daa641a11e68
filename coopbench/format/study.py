"""study.jsonl: who has joined and what they have played, so that a study outlives its server."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .stored import Versioned


class Joined(Versioned):
    """A person has joined, under a pseudonym."""

    kind: Literal["joined"] = "joined"
    person: str
    token_hash: str


class Seated(Versioned):
    """An episode has begun."""

    kind: Literal["seated"] = "seated"
    episode: str
    protocol: str
    index: int
    players: tuple[str, ...]


class Closed(Versioned):
    """An episode is over, finished or not. `verdict` is what its people were told."""

    kind: Literal["closed"] = "closed"
    episode: str
    verdict: str


class Dismissed(Versioned):
    """A participant's study has ended early."""

    kind: Literal["dismissed"] = "dismissed"
    person: str
    excused: bool = Field(description="Whether it was through no fault of theirs.")


StudyEntry = Joined | Seated | Closed | Dismissed
StudyLine: Any = Annotated[StudyEntry, Field(discriminator="kind")]
