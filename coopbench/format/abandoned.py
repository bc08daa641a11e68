"""abandoned.jsonl: the episodes of a study that will never be finished. They have no score, and are on no board."""

from pydantic import Field, JsonValue

from .record import Event
from .stored import Versioned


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
