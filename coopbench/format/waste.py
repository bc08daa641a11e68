"""waste.jsonl: the calls that were billed and gave no move."""

from .record import Usage
from .stored import Versioned


class Wasted(Versioned):
    """One such call. It is kept apart from the episode, whose record is as it would have been without the fault."""

    episode: str
    player: str
    reason: str
    usage: Usage
