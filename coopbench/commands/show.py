"""`show`: a folder's episodes, or one of them in full."""

from collections.abc import Iterator

from ..engine.replay import Retelling
from ..errors import UsageError
from ..files import Location
from ..format.manifest import Manifest
from ..registry import Registry
from ..report.transcripts import Filters, abandoned_transcript, listing, moves_only, transcript, unfinished_transcript
from ..store.folder import Folder
from ..text import printable


def show(
    folder: Location,
    episode: str | None = None,
    *,
    game: str | None = None,
    player: str | None = None,
    partner: str | None = None,
    role: str | None = None,
    ending: str | None = None,
    brief: bool = False,
    registry: Registry | None = None,
) -> Iterator[str]:
    """Lines that list a folder's episodes, or give the transcript of one, named by its id or its number there.

    `brief` keeps a transcript to its moves.
    The other arguments narrow the list, which then has the worst episode first. `role` is the role of `player`.
    """
    opened, filters = Folder(folder), Filters(game, player, partner, role, ending)
    manifest = opened.manifest()
    if episode is None:
        return map(printable, listing(opened, manifest, filters))
    if filters != Filters():
        raise UsageError("filters choose among episodes, so they go without an EPISODE")
    return map(printable, _find(opened, manifest, episode, brief, registry))


def _find(folder: Folder, manifest: Manifest, episode: str, brief: bool, registry: Registry | None) -> Iterator[str]:
    for number, record in enumerate(folder.records(), 1):
        if episode in (record.id, str(number)):
            whole = Retelling(manifest.protocols, registry or Registry()).read(record)
            return moves_only(whole) if brief else transcript(whole, manifest.system_prompts())
    for abandoned in folder.abandoned():
        if abandoned.id == episode and abandoned.protocol in manifest.protocols:
            return abandoned_transcript(abandoned, manifest.protocols[abandoned.protocol].roles)
    entries = folder.journal().episodes.get(episode)
    if not entries:
        raise UsageError(f"{folder.path} has no episode {episode!r}; `coopbench show {folder.path}` lists them")
    return unfinished_transcript(entries)
