"""Episodes as lines of text."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from ..format.abandoned import Abandoned
from ..format.journal import JournalEntry
from ..format.record import Event, Move, Record
from ..text import printable
from .wording import in_words

LONGEST_MOVE = 80


def transcript(record: Record, systems: Mapping[str, str]) -> Iterator[str]:
    """All that each seat saw, thought and said, what that was read as, and the result. `systems` are by player's id."""
    origin = ", imported" if record.imported else ""
    yield f"Episode {record.id}: {record.game}, instance {record.index}{origin}"
    yield in_words(record.protocol, record.terms)
    yield f"Instance: {json.dumps(record.instance, ensure_ascii=False)}"
    if record.partner:
        yield f"Partner: {record.partner.kind}, {json.dumps(record.partner.habits, ensure_ascii=False)}"
    for player in {player.id: player for player in record.team if player.id in systems}.values():
        yield f"\nThe system prompt of {player.name}:\n{_quoted(systems[player.id])}"
    yield from _events(record.events, record.terms.roles, record.players)
    yield _ending(record)


def moves_only(record: Record) -> Iterator[str]:
    """A line for each reply, and the result."""
    for move in record.moves:
        said = textwrap.shorten(move.reply, LONGEST_MOVE) + remark(move) if move.read is None else move.read
        yield f"Seat {move.seat} ({record.players[move.seat]}): {said}"
    yield _ending(record)


def _ending(record: Record) -> str:
    return f"\nEnding: {record.ending}. Score: {record.score:.3f}. {record.result}".rstrip()


def abandoned_transcript(abandoned: Abandoned, roles: Sequence[str]) -> Iterator[str]:
    """Why an episode was given up, and all that had been played."""
    yield f"Episode {abandoned.id} was abandoned, and has no score: {abandoned.reason}"
    yield from _events(abandoned.events, roles, abandoned.players)
    yield f"\nHad the rest been forfeited: {json.dumps(abandoned.so_far, ensure_ascii=False)}"


def _events(events: Sequence[Event], roles: Sequence[str], players: Sequence[str]) -> Iterator[str]:
    for event in events:
        if event.kind == "lookup":
            yield f"\nLooked up: {', '.join(event.words)}. Rejected: {', '.join(event.rejected) or 'none'}."
            continue
        yield f"\nSeat {event.seat}, {roles[event.seat]} ({players[event.seat]})"
        for label, text in ("saw", event.prompt), ("thought", event.reasoning), ("noted", notes_of(event)):
            if text:
                yield f"  {label}:\n{_quoted(text)}"
        yield f"  said{remark(event)}:\n{_quoted(event.reply)}"
        for label, words in ("read as", event.read), ("refused", event.problem):
            if words is not None:
                yield f"  {label}: {words}"


def unfinished_transcript(entries: Sequence[JournalEntry]) -> Iterator[str]:
    """Why an episode stopped, and the replies that it has."""
    yield f"Episode {entries[0].episode} is unfinished: {why_unfinished(entries)}"
    for entry in entries:
        if entry.kind == "reply":
            yield f"Seat {entry.seat} said:\n{_quoted(entry.reply.text)}"


def notes_of(move: Move) -> str:
    """What a player attached to a reply, as text."""
    if move.notes is None or isinstance(move.notes, str):
        return move.notes or ""
    return json.dumps(move.notes, ensure_ascii=False, indent=1)


def remark(move: Move) -> str:
    """What was wrong with a reply, in brackets."""
    if move.status == "ok":
        return ""
    fault = move.status.replace("_", " ")
    return f" ({fault}, forfeit)" if move.forfeit else f" ({fault})"


def why_unfinished(entries: Sequence[JournalEntry]) -> str:
    """The reason for its last stop."""
    last = entries[-1]
    return last.reason if last.kind == "stop" else "interrupted"


def _quoted(text: str) -> str:
    return textwrap.indent(printable(text), "    | ", lambda line: True)
