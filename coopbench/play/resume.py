"""Bringing an episode to where its journal left it."""

from ..contracts.player import Request
from ..errors import UsageError
from ..format.journal import REMEDY, Said, Step
from ..plan.partners import bot_in
from ..plan.plan import Job
from ..providers.faults import ProviderError
from .bots import bot_reply
from .episode import Episode, judge, pending_words
from .ledger import Ledger

Resumed = tuple[Episode, list[tuple[Request, Said]]]


class OutOfStep(UsageError):
    """A journal's entry answers a question that the game did not ask."""


def resumed(job: Job, ledger: Ledger) -> Resumed:
    """The job's episode after the steps that the ledger recalls, and those moves.

    Raises `OutOfStep` if one does not fit.
    """
    instance = job.dealer.instance_of(job.recorded) if job.recorded else None
    episode = Episode(job.dealer, job.index, job.team, instance, rollout=job.rollout, learner=job.learner)
    moves = []
    for step in ledger.recall(episode.id):
        if not _fits(episode, step):
            raise OutOfStep(
                f"{ledger.locate(step)} is not the next move of episode {episode.id}: a line was added, lost or "
                f"moved. {REMEDY}"
            )
        if step.kind == "reply":
            moves += [(request, step.reply) for request in episode.pending if request.seat == step.seat]
            episode.submit(step.seat, step.reply)
        else:
            judge(episode, step.rejected)
    return episode, moves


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


def _fits(episode: Episode, step: Step) -> bool:
    if step.kind == "lookup":
        return pending_words(episode) is not None
    return any((request.seat, request.move) == (step.seat, step.move) for request in episode.pending)
