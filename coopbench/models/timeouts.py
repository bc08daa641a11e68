"""Time-outs that count only silence: not a reply that is still coming, nor the wait in a server's queue."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from .streams import on_progress

T = TypeVar("T")


@dataclass(slots=True)
class _Call:
    seconds: float
    heard: float
    """When it was sent, or there was last a sign of its reply."""
    served_after: int
    """Once the server has given so many answers, no call can be ahead of this one."""


class Patience:
    """For the calls to one server, of which at most `ahead` can be before any other in its queue."""

    def __init__(self, ahead: int) -> None:
        self._ahead, self._answers = ahead, 0
        self._heard = 0.0
        """When the server last sent anything."""
        self._perhaps_queued: deque[_Call] = deque(maxlen=2 * ahead)
        self._waiting: dict[asyncio.Timeout, _Call] = {}
        self._next_check = math.inf
        """One timer serves all the calls, since a timer for each would be a large part of what a call costs."""

    async def within(self, seconds: float | None, work: Callable[[], Awaitable[T]]) -> T:
        """The result of `work`. Raises `TimeoutError` after so many seconds of silence."""
        if seconds is None:
            return await work()
        call, deadline = _Call(seconds, time.monotonic(), self._answers + self._ahead), asyncio.Timeout(None)
        self._perhaps_queued.append(call)
        self._waiting[deadline] = call
        self._check_by(call.heard + seconds)
        token = on_progress.set(partial(self._hear, call))
        try:
            async with deadline:
                result = await work()
        finally:
            self._waiting.pop(deadline, None)
            on_progress.reset(token)
        self._note_answer()
        return result

    def _hear(self, call: _Call) -> None:
        call.heard = self._heard = time.monotonic()
        call.served_after = 0

    def _check_by(self, when: float) -> None:
        if when < self._next_check:
            self._next_check = when
            asyncio.get_running_loop().call_later(when - time.monotonic(), self._check, when)

    def _check(self, planned_for: float) -> None:
        if planned_for != self._next_check:  # an earlier check has taken its place
            return
        self._next_check = math.inf
        for deadline, call in list(self._waiting.items()):
            heard = max(call.heard, self._heard) if self._answers < call.served_after else call.heard
            if heard + call.seconds > time.monotonic():
                self._check_by(heard + call.seconds)
            else:
                del self._waiting[deadline]
                deadline.reschedule(0)

    def _note_answer(self) -> None:
        self._answers, self._heard = self._answers + 1, time.monotonic()
        while self._perhaps_queued and self._perhaps_queued[0].served_after <= self._answers:
            call = self._perhaps_queued.popleft()
            if call.served_after:
                call.heard = self._heard
