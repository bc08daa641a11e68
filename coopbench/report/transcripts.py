"""Episodes as lines of text."""

import json
import textwrap
from collections.abc import Iterator, Sequence

from ..format.identity import team_of
from ..format.journal import JournalEntry
from ..format.manifest import Manifest
from ..format.record import Move, Record
from ..records.folder import Folder
from ..text import printable
from .sections import in_words


def listing(folder: Folder, manifest: Manifest) -> Iterator[str]:
    """A line for each finished episode, and then for each that was begun."""
    teams = manifest.teams_by_id()
    begun = {episode: own for episode, own in folder.journal().episodes.items() if team_of(episode) in teams}
    yield f"{'No.':>5}  {'Episode':<17}  {'Game':<10}  Score  {'Ending':<14}  Players"
    for number, record in enumerate(folder.records(), 1):
        begun.pop(record.id, None)
        result = f"{record.score:.3f}  {record.ending:<14}"
        yield f"{number:>5}  {record.id:<17}  {record.game:<10}  {result}  {', '.join(record.players)}"
    for episode, entries in begun.items():
        yield f"{'-':>5}  {episode:<17}  unfinished: {_why_unfinished(entries)}"


def transcript(record: Record) -> Iterator[str]:
    """All that each seat saw, thought and said."""
    origin = ", imported" if record.imported else ""
    yield f"Episode {record.id}: {record.game}, instance {record.index}{origin}"
    yield in_words(record.terms)
    yield f"Instance: {json.dumps(record.instance, ensure_ascii=False)}"
    for event in record.events:
        if event.kind == "lookup":
            yield f"\nLooked up: {', '.join(event.words)}. Rejected: {', '.join(event.rejected) or 'none'}."
            continue
        yield f"\nSeat {event.seat}, {record.terms.roles[event.seat]} ({record.players[event.seat]})"
        if event.prompt:
            yield f"  saw:\n{_quoted(event.prompt)}"
        if event.reasoning:
            yield f"  thought:\n{_quoted(event.reasoning)}"
        yield f"  said{remark(event)}:\n{_quoted(event.reply)}"
    yield f"\nEnding: {record.ending}. Score: {record.score:.3f}."


def unfinished_transcript(entries: Sequence[JournalEntry]) -> Iterator[str]:
    """Why an episode stopped, and the replies that it has."""
    yield f"Episode {entries[0].episode} is unfinished: {_why_unfinished(entries)}"
    for entry in entries:
        if entry.kind == "reply":
            yield f"Seat {entry.seat} said:\n{_quoted(entry.reply.text)}"


def remark(move: Move) -> str:
    """What was wrong with a reply, in brackets."""
    if move.status == "ok":
        return ""
    fault = move.status.replace("_", " ")
    return f" ({fault}, forfeit)" if move.forfeit else f" ({fault})"


def _why_unfinished(entries: Sequence[JournalEntry]) -> str:
    last = entries[-1]
    return last.reason if last.kind == "stop" else "interrupted"


def _quoted(text: str) -> str:
    return textwrap.indent(printable(text), "    | ", lambda line: True)
