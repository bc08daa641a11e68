"""`show`: a folder's episodes, or one of them in full."""

from collections.abc import Iterator

from ..errors import UsageError
from ..files.text import Location
from ..records.folder import Folder
from ..report.transcripts import listing, transcript, unfinished_transcript
from ..text import printable


def show(folder: Location, episode: str | None = None) -> Iterator[str]:
    """Lines that list a folder's episodes, or give the transcript of one, named by its id or its number there."""
    opened = Folder(folder)
    manifest = opened.manifest()
    return map(printable, listing(opened, manifest) if episode is None else _find(opened, episode))


def _find(folder: Folder, episode: str) -> Iterator[str]:
    for number, record in enumerate(folder.records(), 1):
        if episode in (record.id, str(number)):
            return transcript(record)
    entries = folder.journal().episodes.get(episode)
    if not entries:
        raise UsageError(f"{folder.path} has no episode {episode!r}; `coopbench show {folder.path}` lists them")
    return unfinished_transcript(entries)
