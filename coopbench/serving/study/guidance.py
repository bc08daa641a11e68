"""What a game has to say to people besides its screens. A fault in that must never cost them a game."""

import json
from collections.abc import Callable
from typing import TypeVar

from ...api_keys import safe_message
from ...contracts.game import Outcome
from ...contracts.player import Request
from ...contracts.screens import Screen
from ...engine.dealer import Dealer
from ...engine.episode import Episode
from ...engine.replay import replay
from ...errors import log
from ...format.record import Record
from ...models.faults import ProviderError
from ...running.validators import Validators

T = TypeVar("T")


def instructions(dealer: Dealer) -> str | None:
    write = dealer.game.instructions
    return _spared(lambda: write(dealer.settings)) if write else None


async def doubt(dealer: Dealer, validators: Validators, request: Request, text: str) -> str | None:
    """Why a person may not mean a move that is legal. Raises `Illegal` for one that is not."""
    move, query = request.parse(text), dealer.game.doubt
    found = _spared(lambda: query(request.view, move)) if query else None
    if not found and isinstance(move, str) and validators.has_one(dealer.protocol.id):
        try:
            if await validators.rejected(dealer.protocol.id, (move,)):
                return f"“{move}” is not in our dictionary, so sending it may lose the game. Is it spelt right?"
        except ProviderError:
            return None  # the episode waits for the validator, and says so
    return found


def verdict(dealer: Dealer, record: Record) -> str:
    """How an episode ended, in the same words for all its seats."""
    is_own = record.protocol == dealer.protocol.id and record.outcome != {"ending": "forfeit", "score": 0}
    kind = dealer.game.outcome if is_own else Outcome
    fields = {name: value for name, value in record.outcome.items() if name in kind.model_fields}
    words = _spared(lambda: kind.model_validate_json(json.dumps(fields)).describe())
    return f"{words or 'The game is over.'} Score: {record.score:.0%}."


def debrief(dealer: Dealer, record: Record, seat: int) -> Screen | None:
    return _spared(lambda: _replayed_debrief(dealer, record, seat))


def _replayed_debrief(dealer: Dealer, record: Record, seat: int) -> Screen | None:
    episode = Episode(dealer, record.index, record.team, prompted=False)
    views = [request.view for request, _ in replay(episode, record.events, exact=False) if request.seat == seat]
    if not views:
        return None
    if dealer.game.debrief and isinstance(episode.outcome, dealer.game.outcome):
        return dealer.game.debrief(views[-1], episode.outcome, seat)
    last = views[-1].screen()
    return last and last.model_copy(update={"title": "The game is over", "text": episode.outcome.describe(), "pick": 0})


def _spared(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except Exception as error:
        log.warning("the game's words for people raised %s", safe_message(repr(error)))
        return None
