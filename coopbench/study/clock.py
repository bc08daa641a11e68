"""Time as it counts against people."""

import time

LONGEST_STEP = 1.0


class Clock:
    """Seconds since the server started, without those in which it was stalled or asleep. It needs a regular `tick`."""

    def __init__(self) -> None:
        self._seconds, self._ticked = 0.0, time.time()

    @property
    def now(self) -> float:
        """The seconds so far."""
        return self._seconds + min(max(0, time.time() - self._ticked), LONGEST_STEP)

    def tick(self) -> float:
        """Returns the real seconds since the last one."""
        self._seconds, before, self._ticked = self.now, self._ticked, time.time()
        return self._ticked - before
