"""`coopbench import hanabi-data`."""

import logging
from collections.abc import Iterator
from pathlib import Path

from coopbench import Imported, Importer

from ..rules import Deal, Settings, loses_a_needed_card, outcome_of
from .logs import BOT, Log, read_logs


def read(folder: Path) -> Iterator[Imported]:
    """The finished games that the published rules allow. A warning counts the others."""
    logs, unfinished = read_logs(folder)
    legal = [log for log in logs if not log.has_spare_discard()]
    left_out = {"were never finished": unfinished, "have a discard with all 8 tokens": len(logs) - len(legal)}
    for reason, count in left_out.items():
        if count:
            logging.getLogger("coopbench").warning("left out %d games that %s", count, reason)
    return map(_episode, legal)


def _episode(log: Log) -> Imported:
    deal = Deal(deck=log.deck, first=BOT, settings=Settings())
    replies, needed_discards = [], [0, 0]
    for table, move in log.positions():
        replies.append((table.seat, str(move)))
        needed_discards[table.seat] += loses_a_needed_card(table, move)
    outcome = outcome_of(table, deal.settings, needed_discards)
    return Imported(players=(f"study/{log.bot}", "human"), instance=deal, replies=replies, outcome=outcome)


IMPORTER = Importer(
    name="hanabi-data",
    summary="people's Hanabi games with three bots (Eger et al. 2017); PATH is the data set's folder",
    game="hanabi",
    settings=Settings,
    read=read,
)
