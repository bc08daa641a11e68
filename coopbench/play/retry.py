"""The one retry policy, for every back end and validator."""

import asyncio
import math
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ..errors import log
from ..providers.faults import ProviderError
from .limits import Gate

T = TypeVar("T")

FIRST_WAIT = 0.25
LONGEST_WAIT = 15.0
LONGEST_RETRY_AFTER = 600.0
QUIET_SECONDS = 5.0


class Halted(ProviderError):
    """The provider `name` can make no more calls in this run."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(reason, "stop_player")
        self.name = name


class Channel:
    """All calls to one provider: how many are in flight, how they are retried, and whether it has stopped."""

    def __init__(self, name: str, attempts: int, concurrency: int) -> None:
        self.name = name
        self.stopped: str | None = None
        """Why it makes no more calls, if it has stopped."""
        self._attempts = attempts
        self._gate = Gate(concurrency)
        self._successes = 0
        self._retries = 0
        self._last_warning = -math.inf

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """The result of `attempt`, or a `ProviderError` that says why the episode cannot go on."""
        failures: Counter[str] = Counter()
        successes = self._successes
        while True:
            async with self._gate as era:
                if self.stopped:
                    raise Halted(self.name, self.stopped)
                try:
                    result = await attempt()
                except ProviderError as error:
                    failures[error.remedy] += 1
                    wait = self._wait(error, failures[error.remedy], alive=self._successes > successes)
                    if error.remedy == "slow_down":
                        self._gate.ease(era)
                    # Waiting inside the gate keeps another call from taking this one's place.
                    await asyncio.sleep(wait)
                else:
                    self._successes += 1
                    self._gate.recover()
                    return result

    def stop(self, cause: str) -> Halted:
        """Make no more calls. Returns the error that they get instead, which keeps the first cause."""
        self.stopped = self.stopped or f"{self.name} stopped: {cause}"
        return Halted(self.name, self.stopped)

    def _wait(self, error: ProviderError, failures: int, alive: bool) -> float:
        """How long to wait before the next attempt. Raises if there is to be none."""
        if error.remedy == "stop_episode":
            raise ProviderError(f"{self.name}: {error}", "stop_episode")
        if error.remedy not in ("retry", "slow_down"):
            raise self.stop(str(error))
        if (error.retry_after or 0) > LONGEST_RETRY_AFTER:
            raise self.stop(f"it was told to wait {error.retry_after:.0f} s: {error}")
        # Rate limits get twice the attempts, which outlasts a limit counted by the minute.
        if failures >= self._attempts * (2 if error.remedy == "slow_down" else 1):
            cause = f"{failures} attempts failed, the last with: {error}"
            if alive:  # other calls have succeeded meanwhile, so the trouble is this conversation's
                raise ProviderError(f"{self.name}: {cause}", "stop_episode")
            raise self.stop(cause)

        backoff = min(LONGEST_WAIT, FIRST_WAIT * 2 ** (failures - 1)) * random.uniform(0.75, 1)
        wait: float = max(backoff, error.retry_after or 0)
        self._retries += 1
        if time.monotonic() - self._last_warning > QUIET_SECONDS:
            self._last_warning = time.monotonic()
            log.warning("%s: %s; retrying in %.1f s (%d retries so far)", self.name, error, wait, self._retries)
        return wait
