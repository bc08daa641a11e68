"""What a game made of a record's replies. Records hold only the replies, so they are played again."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..format.identity import Protocol
from ..format.record import Record
from ..plan.dealer import Dealer
from ..play.episode import Episode
from ..records.replay import replay_event
from ..registry import Registry


@dataclass(frozen=True)
class Reading:
    """For each of a record's moves, what it was read as, or None; and the result in the game's own words."""

    moves: list[str | None]
    result: str = ""


class Reader:
    """Reads the records of some protocols."""

    def __init__(self, protocols: Mapping[str, Protocol], registry: Registry) -> None:
        self._protocols, self._registry = protocols, registry
        self._dealers: dict[str, Dealer] = {}

    def read(self, record: Record) -> Reading:
        """A record that cannot be replayed, as when its game is not installed, has its replies and nothing more."""
        try:
            return self._replayed(record)
        except Exception:  # `verify` is the place to learn why
            return Reading([None] * len(record.moves))

    def _replayed(self, record: Record) -> Reading:
        if record.protocol not in self._dealers:
            self._dealers[record.protocol] = Dealer.stored(self._protocols[record.protocol], self._registry)
        dealer = self._dealers[record.protocol]
        episode = Episode(dealer, record.index, record.team, dealer.instance_of(record), prompted=False)
        moves = []
        for event in record.events:
            if event.kind == "move":
                (request,) = (each for each in episode.pending if each.seat == event.seat)
                moves.append(_in_words(request.parse(event.reply)) if event.status == "ok" else None)
            replay_event(episode, event)
        if episode.outcome.score != record.score:
            raise ValueError("the rules are no longer those that made this record")
        return Reading(moves, episode.outcome.describe())


def _in_words(move: object) -> str:
    # Not a named tuple, such as Hanabi's move, which has words of its own.
    if type(move) in (tuple, list) and isinstance(move, tuple | list):
        return ", ".join(map(_in_words, move)) or "nothing"
    return str(move)
