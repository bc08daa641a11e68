"""What is kept of an episode that will never be finished."""

from collections.abc import Sequence

from pydantic import JsonValue

from ..format.abandoned import Abandoned
from ..format.journal import Said, Step
from ..format.record import Event, Move
from ..play.episode import Episode
from ..play.stepping import step
from ..records.replay import OutOfStep, are_alike, replay

_UNPLAYED = Said(text="", cut_off=True, notes="unplayed")


def played_so_far(episode: Episode, steps: int) -> tuple[tuple[Event, ...], dict[str, JsonValue]]:
    """The events and the outcome of an episode that has had so many steps, once the rest is forfeited. That ends it."""
    step(episode, lambda request: _UNPLAYED, reject=lambda words: ())
    record = episode.record()
    events = [event for event in record.events if not (event.kind == "move" and event.notes == _UNPLAYED.notes)]
    return tuple(events[:steps]), record.outcome


def abandoned_mismatch(episode: Episode, abandoned: Abandoned) -> str | None:
    """The first way in which it differs from its replay. `episode` is a new one, of that team and instance."""
    try:
        replay(episode, abandoned.events)
    except OutOfStep as fault:
        return str(fault)
    events, so_far = played_so_far(episode, len(abandoned.events))
    is_same = so_far == abandoned.so_far and are_alike(events, abandoned.events)
    return None if is_same else "its replies do not give what is recorded"


def bare_moves(steps: Sequence[Step]) -> tuple[Event, ...]:
    """The replies without their prompts, for an episode that cannot be replayed."""
    replies = [each for each in steps if each.kind == "reply"]
    return tuple(Move(seat=each.seat, prompt="", reply=each.reply.text, usage=each.reply.usage) for each in replies)
