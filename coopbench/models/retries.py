"""The one retry policy, for every back end and validator; the gate that slows calls under a rate limit; and time-outs.

A time-out counts only silence: not a reply that is still coming, nor the wait in a server's queue.
"""

import asyncio
import math
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ..errors import log
from .faults import ProviderError
from .streams import on_progress

T = TypeVar("T")

FIRST_WAIT = 0.25
LONGEST_WAIT = 15.0
LONGEST_RETRY_AFTER = 600.0
QUIET_SECONDS = 5.0
ATTEMPTS_FACTOR = {"retry": 1, "resend": 2, "slow_down": 2, "wait": 6}
"""With the default attempts, that outlasts a limit counted by the minute, and about ten minutes of loading."""
MOST_REFUSALS = 20


class Waiters:
    """Tasks that wait to be woken, the first to come first."""

    def __init__(self) -> None:
        self._turns: deque[asyncio.Future[None]] = deque()

    async def wait(self) -> None:
        """Until this task's turn comes."""
        turn = asyncio.get_running_loop().create_future()
        self._turns.append(turn)
        await turn

    def wake(self, count: int = 1) -> None:
        while count > 0 and self._turns:
            turn = self._turns.popleft()
            if not turn.done():  # it is, if its task was cancelled
                turn.set_result(None)
                count -= 1


class Gate:
    """A semaphore whose size halves under a rate limit and grows back by one a round of calls."""

    def __init__(self, size: int) -> None:
        self._most = size
        self._size = float(size)
        self._inside = 0
        self._era = 0
        self._waiters = Waiters()

    async def __aenter__(self) -> int:
        """Wait for a place. Returns the era, to be passed to `ease`."""
        while self._inside >= int(self._size):
            await self._waiters.wait()
        self._inside += 1
        return self._era

    async def __aexit__(self, *_: object) -> None:
        self._inside -= 1
        self._waiters.wake(int(self._size) - self._inside)

    def ease(self, era: int) -> None:
        """Halve the size, after a rate limit on a call that entered in `era`."""
        # Calls that set out together are refused together, and that is one signal, not many.
        if era == self._era:
            self._era += 1
            self._size = max(1, min(self._size, self._inside) / 2)

    def recover(self) -> None:
        self._size = min(self._most, self._size + 1 / self._size)


class PlayerFault(ProviderError):
    """A call to the provider `name` has failed for good, so its episode cannot go on.

    `fault` is the episode's own fault. There is none if the provider has stopped altogether.
    """

    def __init__(self, name: str, reason: str, fault: ProviderError | None = None) -> None:
        super().__init__(reason, "stop_episode")
        self.name, self.fault = name, fault


class Channel:
    """All calls to one provider: how many are in flight, how they are retried, and whether it has stopped."""

    def __init__(self, name: str, attempts: int, concurrency: int) -> None:
        self.name = name
        self.stopped: str | None = None
        """Why it makes no more calls, if it has stopped."""
        self.failed_at: float | None = None
        """When it stopped, if that was for an outage, which may pass."""
        self.faults, self.last_fault = 0, ""
        self.has_answered = False
        self._attempts = attempts
        self._refusals = 0
        self._gate = Gate(concurrency)
        self._successes = 0
        self._last_warning = -math.inf

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """The result of `attempt`, or a `ProviderError` that says why the episode cannot go on."""
        failures: dict[str, int] = {}
        successes = self._successes
        while True:
            async with self._gate as era:
                if self.stopped:
                    raise PlayerFault(self.name, self.stopped)
                try:
                    result = await attempt()
                except ProviderError as error:
                    self.faults, self.last_fault = self.faults + 1, str(error)
                    failures[error.remedy] = failures.get(error.remedy, 0) + 1
                    wait = self._wait(error, failures[error.remedy], alive=self._successes > successes)
                    if error.remedy == "slow_down":
                        self._gate.ease(era)
                    # Waiting inside the gate keeps another call from taking this one's place.
                    await asyncio.sleep(wait)
                else:
                    self._successes += 1
                    self.has_answered = True
                    self._gate.recover()
                    return result

    def stop(self, cause: str, may_pass: bool = False) -> PlayerFault:
        """Make no more calls. Returns the error that they get instead, which keeps the first cause."""
        if not self.stopped:
            self.stopped = f"{self.name} stopped: {cause}"
            self.failed_at = time.monotonic() if may_pass else None
        return PlayerFault(self.name, self.stopped)

    def revive(self) -> None:
        """Make calls again, after an outage."""
        self.stopped = self.failed_at = None

    def _wait(self, error: ProviderError, failures: int, alive: bool) -> float:
        """How long to wait before the next attempt. Raises if there is to be none."""
        if error.remedy in ("stop_episode", "refused"):
            # It is this conversation's fault, unless no conversation has ever got through.
            self._refusals += 1
            if not self.has_answered and self._refusals >= MOST_REFUSALS:
                raise self.stop(str(error))
            raise PlayerFault(self.name, f"{self.name}: {error}", error)
        if error.remedy not in ATTEMPTS_FACTOR:
            raise self.stop(str(error))
        if (error.retry_after or 0) > LONGEST_RETRY_AFTER:
            raise self.stop(f"it was told to wait {error.retry_after:.0f} s: {error}", may_pass=True)
        if failures >= self._attempts * ATTEMPTS_FACTOR[error.remedy]:
            cause = f"{failures} attempts failed, the last with: {error}" if failures > 1 else str(error)
            if alive:  # other calls have succeeded meanwhile, so the trouble is this conversation's
                raise PlayerFault(self.name, f"{self.name}: {cause}", error)
            raise self.stop(cause, may_pass=True)

        backoff = min(LONGEST_WAIT, FIRST_WAIT * 2 ** (failures - 1)) * random.uniform(0.75, 1)
        wait: float = max(backoff, error.retry_after or 0)
        if time.monotonic() - self._last_warning > QUIET_SECONDS:
            self._last_warning = time.monotonic()
            log.warning("%s: %s; retrying in %.1f s (%d faults so far)", self.name, error, wait, self.faults)
        return wait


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
