"""What a folder holds of calls that are in no record: journal.jsonl, waste.jsonl and sent.jsonl.

The journal has the episodes that are not finished. The others have the calls that gave no move, and those in flight.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from . import Stored, Versioned
from .identity import team_of
from .manifest import FEWEST_INSTANCES, Manifest
from .record import AgentCalls, Move, Usage

REMEDY = "Restore the file, or delete that episode's lines to play it again"
"""For a journal that is damaged."""


class Said(Stored):
    """A reply as it arrived, before the game read it."""

    text: str
    reasoning: str = ""
    notes: JsonValue = None
    cut_off: bool = False
    usage: Usage | None = None
    calls: AgentCalls = ()


def said_in(move: Move) -> Said:
    same = {"reasoning": move.reasoning, "notes": move.notes, "usage": move.usage, "calls": move.calls}
    return Said.model_validate({"text": move.reply, "cut_off": move.status == "cut_off", **same})


class _Entry(Versioned):
    episode: str = Field(pattern=r"^\w+-\d+(\.\d+)?$")
    step: int = Field(ge=0, description="How many replies and look-ups the episode had before this entry.")


class Replied(_Entry):
    """A seat has replied."""

    kind: Literal["reply"] = "reply"
    seat: int = Field(ge=0)
    move: int | None = Field(ge=0, description="How many replies the seat had given. Null if format 1 wrote it.")
    reply: Said
    alias: str | None = Field(default=None, description="The episode's name in the headers of its calls.")


class LookedUp(_Entry):
    """The word validator has answered."""

    kind: Literal["lookup"] = "lookup"
    rejected: tuple[str, ...]


Cause = Literal["refusal", "episode", "outage", "budget"]
ONE_REFUSAL_IN = 10


class Stopped(_Entry):
    """The episode was left unfinished. A later command can go on with it."""

    kind: Literal["stop"] = "stop"
    reason: str
    cause: Cause = Field(
        description="A provider's refusal of this episode, as by a filter; another fault of this episode; a stop of a "
        "whole player or validator; or --max-cost."
    )
    player: str | None = Field(default=None, description="The player whose call failed, if that is why.")


def bounded_refusals(manifest: Manifest, stops: Mapping[str, Stopped]) -> set[str]:
    """Of the episodes that have stopped, those that a provider refused, if they are few enough to leave a rank.

    They are counted for each player in each protocol, and apart for its play with itself, which is in no score.
    """
    teams = manifest.teams_by_id()
    planned = Counter[tuple[str, str | None, bool]]()
    refused = defaultdict[tuple[str, str | None, bool], list[str]](list)
    for team in manifest.teams:
        planned.update({(team.protocol, player, team.is_alone): team.size for player in team.players})
    for episode, stop in stops.items():
        if stop.cause == "refusal":
            team = teams[team_of(episode)]
            refused[team.protocol, stop.player, team.is_alone].append(episode)
    most = {key: max(1, size // ONE_REFUSAL_IN) for key, size in planned.items() if size >= FEWEST_INSTANCES}
    return {episode for key, own in refused.items() if len(own) <= most.get(key, 0) for episode in own}


JournalStep = Replied | LookedUp
JournalEntry = JournalStep | Stopped
JournalLine: Any = Annotated[JournalEntry, Field(discriminator="kind")]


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
    spent: float = Field(default=0, ge=0, description="What an agent's earlier calls for the same move have cost.")
