"""The one loop that steps an episode. Whoever must wait for a reply does so between its calls."""

from collections.abc import Callable

from ..contracts.player import Request
from ..contracts.sources import Reject
from ..format.journal import Said
from .episode import Episode, judge, pending_words

Answer = Callable[[Request], str | Said | None]
"""Gives a seat's reply, or None if that seat cannot answer at once."""


def step(
    episode: Episode,
    answer: Answer,
    reject: Reject | None = None,
    submit: Callable[[int, str | Said], object] | None = None,
) -> None:
    """Play on until the episode is done, or waits for what neither `answer` nor `reject` can give.

    `submit` stands in for the episode's own, for those who must do more with each reply.
    """
    submit = submit or episode.submit
    has_moved = True
    while has_moved:
        has_moved = False
        words = pending_words(episode)
        if words is not None and reject:
            judge(episode, reject(words))
            has_moved = True
        for request in episode.pending:
            reply = answer(request)
            if reply is not None:
                submit(request.seat, reply)
                has_moved = True
