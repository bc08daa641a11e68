"""What a record does not hold is found by playing it again, if its game is installed."""

from collections.abc import Mapping
from contextlib import suppress

from ..contracts.screens import Screen
from ..errors import UsageError
from ..format.identity import Protocol
from ..format.record import Record
from ..plan.dealer import Dealer
from ..play.episode import Episode, script_of
from ..records.replay import retold, with_words
from ..registry import Registry

NOT_STORED = "Its moves are shown as they were written, since its format did not store how they were read."


class Reader:
    """Completes the records of some protocols."""

    def __init__(self, protocols: Mapping[str, Protocol], registry: Registry) -> None:
        self._protocols, self._registry = protocols, registry
        self._dealers: dict[str, Dealer | None] = {}

    def read(self, record: Record) -> Record:
        """With the game's words about its moves and result, which formats 1 and 2 did not store."""
        if record.result is not None:
            return record
        episode = self._retold(record)
        return with_words(record, episode) if episode else record.model_copy(update={"result": NOT_STORED})

    def tables(self, record: Record) -> dict[int, Screen]:
        """By turn, the table to draw. No record stores those, so that records stay small."""
        episode = self._retold(record)
        with suppress(Exception):  # `check` reports a table that cannot be drawn
            return script_of(episode).tables(episode.outcome) if episode else {}
        return {}

    def _retold(self, record: Record) -> Episode | None:
        if record.protocol not in self._dealers:
            self._dealers[record.protocol] = None
            with suppress(UsageError, KeyError):
                self._dealers[record.protocol] = Dealer.stored(self._protocols[record.protocol], self._registry)
        dealer = self._dealers[record.protocol]
        return retold(dealer, record) if dealer else None
