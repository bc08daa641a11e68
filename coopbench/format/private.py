"""A study's private file, which lies outside its folder: what must never be published."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .stored import Versioned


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
