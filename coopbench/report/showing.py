"""`show`: a folder's episodes, or one of them in full."""

import json
import textwrap
from collections.abc import Iterator

from ..contracts.data import printable
from ..contracts.errors import UsageError
from ..contracts.record import Move, Record, team_of
from ..records.folder import Folder, Location
from ..records.manifest import Manifest
from .sections import in_words


def show(folder: Location, episode: str | None = None) -> Iterator[str]:
    """Lines that list a folder's episodes, or give the transcript of one, named by its id or its number there."""
    opened = Folder(folder)
    manifest = opened.manifest()
    return map(printable, _listing(opened, manifest) if episode is None else _find(opened, episode))


def _listing(folder: Folder, manifest: Manifest) -> Iterator[str]:
    teams = manifest.teams_by_id()
    journal = {episode: entries for episode, entries in folder.journal().items() if team_of(episode) in teams}
    yield f"{'No.':>5}  {'Episode':<17}  {'Game':<10}  Score  {'Ending':<14}  Players"
    for number, record in enumerate(folder.records(), 1):
        journal.pop(record.id, None)
        result = f"{record.score:.3f}  {record.ending:<14}"
        yield f"{number:>5}  {record.id:<17}  {record.game:<10}  {result}  {', '.join(record.players)}"
    for episode, (*_, last) in journal.items():
        yield f"{'-':>5}  {episode:<17}  unfinished: {last.reason if last.kind == 'stop' else 'interrupted'}"


def _find(folder: Folder, episode: str) -> Iterator[str]:
    for number, record in enumerate(folder.records(), 1):
        if episode in (record.id, str(number)):
            return _transcript(record)
    if not (entries := folder.journal().get(episode)):
        raise UsageError(f"{folder.path} has no episode {episode!r}; `coopbench show {folder.path}` lists them")
    replies = [f"Seat {each.seat} said:\n{_quoted(each.reply.text)}" for each in entries if each.kind == "reply"]
    reason = entries[-1].reason if entries[-1].kind == "stop" else "interrupted"
    return iter([f"Episode {episode} is unfinished: {reason}", *replies])


def _transcript(record: Record) -> Iterator[str]:
    yield f"Episode {record.id}: {record.game}, instance {record.index}{', imported' * record.imported}"
    yield in_words(record.terms)
    yield f"Instance: {json.dumps(record.instance, ensure_ascii=False)}"
    for event in record.events:
        if event.kind == "lookup":
            yield f"\nLooked up: {', '.join(event.words)}. Rejected: {', '.join(event.rejected) or 'none'}."
            continue
        yield f"\nSeat {event.seat}, {record.terms.roles[event.seat]} ({record.players[event.seat]})"
        yield from (
            f"  {verb}:\n{_quoted(text)}"
            for verb, text in (("saw", event.prompt), ("thought", event.reasoning))
            if text
        )
        yield f"  said{remark(event)}:\n{_quoted(event.reply)}"
    yield f"\nEnding: {record.ending}. Score: {record.score:.3f}."


def remark(move: Move) -> str:
    """What was wrong with a reply, in brackets."""
    return "" if move.status == "ok" else f" ({move.status.replace('_', ' ')}{', forfeit' * move.forfeit})"


def _quoted(text: str) -> str:
    return textwrap.indent(printable(text), "    | ", lambda line: True)
