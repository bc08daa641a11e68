"""`load`: the records of run folders."""

from collections.abc import Iterator

from ..files.text import Location
from ..format.record import Record
from ..records.folder import Folder


def load(*folders: Location) -> Iterator[Record]:
    """The finished episodes of run folders, read one at a time. Those of an older format come upgraded."""
    opened = [Folder(path) for path in folders]
    for folder in opened:
        folder.manifest()  # so that a wrong path is refused now, and not when iteration reaches it
    return (record for folder in opened for record in folder.records())
