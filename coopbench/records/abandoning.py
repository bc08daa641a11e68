"""What is kept of an episode that will never be finished."""

from collections.abc import Sequence

from pydantic import JsonValue

from ..format.journal import Said, Step
from ..format.record import Event, Move
from ..play.episode import Episode, judge, pending_words

_UNPLAYED = Said(text="", cut_off=True, notes="unplayed")


def played_so_far(episode: Episode, steps: int) -> tuple[tuple[Event, ...], dict[str, JsonValue]]:
    """The events and the outcome of an episode that has had so many steps, once the rest is forfeited. That ends it."""
    while not episode.done:
        if pending_words(episode) is None:
            episode.submit(episode.pending[0].seat, _UNPLAYED)
        else:
            judge(episode, ())
    record = episode.record()
    events = [event for event in record.events if not (event.kind == "move" and event.notes == _UNPLAYED.notes)]
    return tuple(events[:steps]), record.outcome


def bare_moves(steps: Sequence[Step]) -> tuple[Event, ...]:
    """The replies without their prompts, for an episode that cannot be replayed."""
    replies = [step for step in steps if step.kind == "reply"]
    return tuple(Move(seat=step.seat, prompt="", reply=step.reply.text, usage=step.reply.usage) for step in replies)
