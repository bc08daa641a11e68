"""Records of formats 1 and 2 hold only the replies. What their game made of those is found by playing them again."""

from collections.abc import Mapping

from ..format.identity import Protocol
from ..format.record import Record
from ..plan.dealer import Dealer
from ..play.episode import Episode
from ..records.replay import replay
from ..registry import Registry

NOT_STORED = "Its moves are shown as they were written, since its format did not store how they were read."


class Reader:
    """Completes the records of some protocols."""

    def __init__(self, protocols: Mapping[str, Protocol], registry: Registry) -> None:
        self._protocols, self._registry = protocols, registry
        self._dealers: dict[str, Dealer] = {}

    def read(self, record: Record) -> Record:
        """With its moves as read and its result in words, as far as they can be had."""
        if record.result is not None:
            return record
        try:
            replayed = self._replayed(record)
        except Exception:  # `verify` is the place to learn why
            return record.model_copy(update={"result": NOT_STORED})
        return record.model_copy(update={"events": replayed.events, "result": replayed.result})

    def _replayed(self, record: Record) -> Record:
        if record.protocol not in self._dealers:
            self._dealers[record.protocol] = Dealer.stored(self._protocols[record.protocol], self._registry)
        dealer = self._dealers[record.protocol]
        episode = Episode(dealer, record.index, record.team, dealer.instance_of(record))
        if replay(episode, record.events) or episode.outcome.score != record.score:
            raise ValueError("the rules are no longer those that made this record")
        return episode.record()
