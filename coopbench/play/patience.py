"""Time-outs that count only silence: not a reply that is still coming, nor the wait in a server's queue."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from ..providers.streams import on_progress

T = TypeVar("T")


@dataclass(slots=True)
class _Call:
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

    async def within(self, seconds: float | None, work: Callable[[], Awaitable[T]]) -> T:
        """The result of `work`. Raises `TimeoutError` after so many seconds of silence."""
        if seconds is None:
            return await work()
        call, loop = _Call(time.monotonic(), self._answers + self._ahead), asyncio.get_running_loop()
        self._perhaps_queued.append(call)

        def hear() -> None:
            call.heard = self._heard = time.monotonic()
            call.served_after = 0

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            heard = max(call.heard, self._heard) if self._answers < call.served_after else call.heard
            left = heard + seconds - time.monotonic()
            if left > 0:
                timer = loop.call_later(left, check)
            else:
                deadline.reschedule(loop.time())

        timer, token = loop.call_later(seconds, check), on_progress.set(hear)
        try:
            async with asyncio.timeout(None) as deadline:
                result = await work()
        finally:
            timer.cancel()
            on_progress.reset(token)
        self._note_answer()
        return result

    def _note_answer(self) -> None:
        self._answers, self._heard = self._answers + 1, time.monotonic()
        while self._perhaps_queued and self._perhaps_queued[0].served_after <= self._answers:
            call = self._perhaps_queued.popleft()
            if call.served_after:
                call.heard = self._heard
