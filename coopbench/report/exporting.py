"""`export`: episodes for statistics packages and fine-tuning tools."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from ..analysis.measuring import Measurer
from ..contracts.errors import unknown
from ..contracts.record import Record
from ..play.episode import assistant
from ..play.retry import log
from ..records.folder import Folder, Location, load
from ..registry import Registry
from .spreadsheet import csv_line

_FIELDS = ("id", "game", "protocol", "index", "ending", "score", "imported")
_USAGE = ("input_tokens", "output_tokens", "cost")


def export(*folders: Location, format: Literal["csv", "chat"], registry: Registry | None = None) -> Iterator[str]:
    """The lines of a file: for csv a row an episode, and for chat a JSON object for each seat's conversation."""
    if format not in ("csv", "chat"):
        raise unknown("format", format, ["csv", "chat"])
    records = _distinct(load(*folders))
    if format == "chat":
        return _chat(records)
    protocols = [each for folder in folders for each in Folder(folder).manifest().protocols.values()]
    games = {None, *(protocol.game for protocol in protocols)}
    measurer = Measurer(metric for metric in (registry or Registry()).metrics if metric.game in games)
    return _csv(records, max((len(protocol.roles) for protocol in protocols), default=0), measurer)


def _distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    for record in records:
        if (key := hash((record.id, record.checksum))) not in seen:
            seen.add(key)
            yield record


def _chat(records: Iterable[Record]) -> Iterator[str]:
    imported = 0
    for record in records:
        imported += record.imported
        for seat, player in enumerate(() if record.imported else record.players):
            own = (move for move in record.moves if move.seat == seat)
            messages = [
                each for move in own for each in ({"role": "user", "content": move.prompt}, assistant(move.reply))
            ]
            about = {"episode": record.id, "game": record.game, "seat": seat, "role": record.terms.roles[seat]}
            if messages:
                yield (json.dumps({"messages": messages, "score": record.score, "player": player, **about}) + "\n")
    if imported:
        log.warning("%d imported episodes are left out: their prompts were not recorded", imported)


def _csv(records: Iterable[Record], seats: int, measurer: Measurer) -> Iterator[str]:
    metrics = list(dict.fromkeys(metric.name for metric in measurer.metrics))
    counts = ("replies", "unreadable", "cut_off", "forfeits")
    yield csv_line([*_FIELDS, *(f"player_{seat}" for seat in range(seats)), *counts, *_USAGE, *metrics])
    for record in records:
        moves, fractions = record.moves, measurer.measure(record)
        status = Counter(move.status for move in moves)
        calls = [move.usage for move in moves if record.team[move.seat].kind == "model"]
        amounts = ([getattr(usage, name, None) for usage in calls] for name in _USAGE)
        yield csv_line(
            [
                *(getattr(record, name) for name in _FIELDS),
                *record.players,
                *[None] * (seats - len(record.players)),
                *(len(moves), status["unreadable"], status["cut_off"], sum(move.forfeit for move in moves)),
                *(None if None in each else sum(filter(None, each)) for each in amounts),
                *(
                    top / bottom if bottom else None
                    for top, bottom in (fractions.get(name, (0, 0)) for name in metrics)
                ),
            ]
        )
    for note in measurer.notes():
        log.warning("%s", note)
