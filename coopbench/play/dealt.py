"""Episodes that the caller steps, in which bots may play the other seats."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..contracts.player import Reply
from ..contracts.sources import Reject
from ..format.identity import PlayerIdentity, bot_name
from ..format.journal import Said
from ..format.manifest import Contest
from ..format.record import Status
from ..plan.dealer import Dealer
from .bots import bot_reply
from .episode import Episode


@dataclass(frozen=True)
class Deal:
    """What one team's episodes share, and all that a folder must know to rank them."""

    dealer: Dealer
    team: Sequence[PlayerIdentity]
    contest: Contest


class Dealt(Episode):
    """Its bots move as soon as they are asked, so only the caller's seats are ever pending."""

    def __init__(self, deal: Deal, index: int, reject: Reject | None) -> None:
        super().__init__(deal.dealer, index, deal.team, reject=reject)
        self._deal = deal
        self._bots = {
            seat: deal.dealer.game.bots[bot_name(player)]
            for seat, player in enumerate(deal.team)
            if player.kind == "bot"
        }
        self._let_bots_move()

    def submit(self, seat: int, reply: str | Reply | Said) -> Status:
        """Give a seat's reply, and get its status. After an illegal one, the seat is pending again or has forfeited."""
        status = super().submit(seat, reply)
        if self._bots:
            self._let_bots_move()
        return status

    def _let_bots_move(self) -> None:
        while asked := [request for request in self.pending if request.seat in self._bots]:
            for request in asked:
                super().submit(request.seat, bot_reply(self._bots[request.seat], request))


def deal_of(episode: Dealt) -> Deal:
    """Where an episode came from. It is no attribute, since all of those are public."""
    return episode._deal  # noqa: SLF001
