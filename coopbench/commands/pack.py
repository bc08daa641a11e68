"""`pack`: a copy of a run folder to publish, in files that GitHub takes."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ..errors import UsageError
from ..files import Location
from ..format import Stored
from ..store.folder import PART, Folder
from ..store.jsonl import FileLine, as_line
from ..store.writer import is_locked

PART_BYTES = 40 * 2**20
"""GitHub warns of a file over 50 MB, and refuses one over 100 MB."""
MOST_PARTS = 999
NO_REASON = "a packed copy does not say why"


def pack(folder: Location, out: Location) -> Path:
    """Copy a run folder to `out`, which must be new, with its episodes in parts of 40 MB. Every command reads those.

    The copy lacks the commands as they were typed and the servers' messages, which can name your servers.
    """
    source, out = Folder(folder), Path(out)
    source.manifest()
    if out.exists():
        raise UsageError(f"{out} exists already; remove it, or choose another --out")
    if is_locked(source.path):
        raise UsageError(f"another coopbench is writing to {source.path}; wait for it")
    # A kill leaves it behind, so it is hidden from the shell and from git, and the next try clears it away.
    scratch = out.with_name(f".{out.name}.packing")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        (scratch / ".copy").mkdir(parents=True)
        (scratch / ".gitignore").write_text("*\n")
        _copy(source, Folder(scratch / ".copy"))
        return (scratch / ".copy").rename(out)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _copy(source: Folder, copy: Folder) -> None:
    manifest = source.manifest()
    teams = tuple(each.model_copy(update={"command": None}) for each in manifest.teams)
    manifest = manifest.model_copy(update={"teams": teams})
    copy.manifest_path.write_text(as_line(manifest.model_dump_json(indent=1)), "utf-8")
    for number, part in groupby(_in_parts(source.episode_lines()), itemgetter(0)):
        with (copy.path / PART.format(number)).open("wb") as file:
            file.writelines(data for _, data in part)
    journal = [entry for entries in source.journal().episodes.values() for entry in entries]
    _write_without_reasons(copy.journal_path, journal)
    _write_without_reasons(copy.waste_path, source.waste())
    _write_without_reasons(copy.abandoned_path, source.abandoned())
    for path in source.sent_path, source.study_path:
        if path.exists() and path.stat().st_size:
            shutil.copy2(path, copy.path)


def _write_without_reasons(path: Path, entries: Sequence[Stored]) -> None:
    cleaned = (each.model_copy(update={"reason": NO_REASON}) if hasattr(each, "reason") else each for each in entries)
    if entries:
        path.write_text("".join(as_line(each.model_dump_json()) for each in cleaned), "utf-8")


def _in_parts(lines: Iterable[FileLine]) -> Iterator[tuple[int, bytes]]:
    """Each line, with the number of its part."""
    number, size = 1, 0
    for line in lines:
        data = line.data.rstrip() + b"\n"
        if size and size + len(data) > PART_BYTES:
            number, size = number + 1, 0
        if number > MOST_PARTS:
            raise UsageError(f"{line.path} is too large to pack: it needs over {MOST_PARTS} parts")
        size += len(data)
        yield number, data
