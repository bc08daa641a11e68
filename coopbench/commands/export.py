"""`export`: episodes for statistics packages and fine-tuning tools."""

from collections.abc import Iterable, Iterator
from typing import Literal

from ..analysis.metrics import Measurer
from ..errors import unknown
from ..files.text import Location
from ..format.identity import names_game
from ..format.record import Record
from ..records.folder import Folder
from ..registry import Registry
from ..report.exports import chats, episodes_csv
from .load import load


def export(*folders: Location, format: Literal["csv", "chat"], registry: Registry | None = None) -> Iterator[str]:
    """The lines of a file: for csv a row an episode, and for chat a JSON object for each seat's conversation."""
    if format not in ("csv", "chat"):
        raise unknown("format", format, ["csv", "chat"])
    records = _distinct(load(*folders))
    manifests = [Folder(folder).manifest() for folder in folders]
    if format == "chat":
        return chats(records, {key: text for each in manifests for key, text in each.system_prompts().items()})
    protocols = [protocol for manifest in manifests for protocol in manifest.protocols.values()]
    metrics = (registry or Registry()).metrics
    measurer = Measurer(each for each in metrics if any(names_game(each.game, protocol) for protocol in protocols))
    seats = max((len(protocol.roles) for protocol in protocols), default=0)
    return episodes_csv(records, seats, measurer)


def _distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    for record in records:
        key = hash((record.id, record.checksum))  # the strings themselves would be most of the memory used
        if key not in seen:
            seen.add(key)
            yield record
