"""waste.jsonl: the calls that were billed and gave no move."""

from pydantic import Field

from .record import Usage
from .stored import Versioned


class Wasted(Versioned):
    """One such call. It is kept apart from the episode, whose record is as it would have been without the fault."""

    episode: str
    player: str
    reason: str
    usage: Usage
    presumed: float = Field(default=0, ge=0, description="US dollars counted against the limit, for an unknown cost.")
