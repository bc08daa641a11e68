"""Bringing an episode to where its journal left it."""

from ..contracts.player import Request
from ..errors import UsageError
from ..format.journal import REMEDY, Said
from ..plan.partners import bot_in
from ..plan.plan import Job
from ..providers.faults import ProviderError
from ..records.replay import OutOfStep, replay
from ..records.writer import Writer
from .bots import bot_reply
from .episode import Episode

Resumed = tuple[Episode, list[tuple[Request, Said]]]


class DamagedJournal(UsageError):
    """An entry answers a question that the game did not ask."""


def resumed(job: Job, writer: Writer) -> Resumed:
    """The job's episode after the steps in its journal, and those moves."""
    instance = job.dealer.instance_of(job.recorded) if job.recorded else None
    episode = Episode(job.dealer, job.index, job.team, instance, rollout=job.rollout, learner=job.learner)
    steps = writer.recall(episode.id)
    try:
        return episode, replay(episode, steps)
    except OutOfStep as fault:
        place = writer.before.journal.place(steps[fault.number])
        raise DamagedJournal(
            f"{place} is not the next move of episode {episode.id}: a line was added, lost or moved. {REMEDY}"
        ) from None


def free_reply(job: Job, request: Request) -> str | None:
    """The reply of a recorded person or a bot, which needs no call; None for any other player."""
    player = job.team[request.seat]
    if job.recorded and job.recorded.team[request.seat] == player:
        replies = [move.reply for move in job.recorded.moves if move.seat == request.seat]
        if request.move >= len(replies):
            raise ProviderError(f"the recording has no further reply by {player.name}", "stop_episode")
        return replies[request.move]
    if player.kind == "bot":
        return bot_reply(bot_in(job.dealer, job.index, job.team, request.seat), request)
    return None
