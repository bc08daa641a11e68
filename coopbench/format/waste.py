"""waste.jsonl and sent.jsonl: the calls that were billed and gave no move, and those that may yet turn out so."""

from pydantic import Field

from .record import Usage
from .stored import Stored, Versioned


class CutReply(Stored):
    """What a call had written when a server's limit ended it. It is played if the user then chooses that limit."""

    seat: int = Field(ge=0)
    messages: str = Field(description="A hash of what it was sent.")
    text: str
    reasoning: str


class Wasted(Versioned):
    """One such call. It is kept apart from the episode, whose record is as it would have been without the fault."""

    episode: str
    player: str
    reason: str
    usage: Usage
    cut: CutReply | None = None


class Sent(Versioned):
    """A seat's paid call has set out, or has ended. Any that is still out when its command ends becomes waste."""

    episode: str
    seat: int = Field(ge=0)
    player: str
    most: float | None = Field(ge=0, description="The most that it can cost, in US dollars. Null once it has ended.")
