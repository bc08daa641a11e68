"""Episodes that the caller steps, in which bots may play the other seats."""

from ..contracts.player import Reply, Request
from ..format.journal import Said
from ..format.record import Status
from ..plan.partners import bot_in
from ..plan.plan import Job, Plan
from .bots import bot_reply
from .episode import Episode
from .stepping import step


class Dealt(Episode):
    """Its bots move as soon as they are asked, so only the caller's seats are ever pending."""

    def __init__(self, plan: Plan, job: Job) -> None:
        _, reject = plan.validators[job.dealer.protocol.id] or (None, None)
        super().__init__(job.dealer, job.index, job.team, reject=reject)
        self._origin = plan, job
        seats = (seat for seat, player in enumerate(job.team) if player.kind == "bot")
        self._bots = {seat: bot_in(job.dealer, job.index, job.team, seat) for seat in seats}
        step(self, self._bots_reply, submit=super().submit)

    def submit(self, seat: int, reply: str | Reply | Said) -> Status:
        """Give a seat's reply, and get its status. After an illegal one, the seat is pending again or has forfeited."""
        status = super().submit(seat, reply)
        if self._bots:
            step(self, self._bots_reply, submit=super().submit)
        return status

    def _bots_reply(self, request: Request) -> str | None:
        return bot_reply(self._bots[request.seat], request) if request.seat in self._bots else None


def origin_of(episode: Dealt) -> tuple[Plan, Job]:
    """What an episode was dealt from. It is no attribute, since all of those are public."""
    return episode._origin  # noqa: SLF001
