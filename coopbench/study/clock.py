"""Time as it counts against people, and how much of it each has left."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

LONGEST_STEP = 1.0
LONGEST_WAIT = 3
"""In units of patience, the most that anyone is kept waiting: in the lobby, or for a person who is still at work."""
WARNING_SHARE = 1 / 3
"""The last part of a person's time, in which their page warns them."""


class Clock:
    """Seconds since the server started, without those in which it was stalled or asleep. It needs a regular `tick`."""

    def __init__(self, wall: Callable[[], float] = time.time) -> None:
        self._wall = wall
        self._seconds, self._ticked = 0.0, wall()

    @property
    def now(self) -> float:
        """The seconds so far."""
        return self._seconds + min(max(0, self._wall() - self._ticked), LONGEST_STEP)

    @property
    def date(self) -> datetime:
        """The real time, for the record."""
        return datetime.fromtimestamp(self._wall(), UTC)

    def tick(self) -> float:
        """Returns the real seconds since the last one."""
        self._seconds, before, self._ticked = self.now, self._ticked, self._wall()
        return self._ticked - before


class Deadline(NamedTuple):
    """For a person who has something to do."""

    seconds: float
    is_for_others: bool
    """Whether another person is kept waiting. If not, only their place is at stake."""
    warns: bool
    can_be_put_off: bool


def deadline(now: float, due: float, worked: float, others_wait: Sequence[float], patience: float) -> Deadline:
    """Any sign of work gives them their whole time again, up to a limit if others wait.

    Their move came `due`, and they last `worked`, at those times. `others_wait` has when each other person began to.
    """
    start = max(due, min(others_wait, default=due))
    left = max(start, worked) + patience - now
    if not others_wait:
        return Deadline(max(0, left), False, left < WARNING_SHARE * patience, True)
    at_most = start + LONGEST_WAIT * patience - now
    warns = now - start > (1 - WARNING_SHARE) * patience
    return Deadline(max(0, min(left, at_most)), True, warns, left < at_most)
