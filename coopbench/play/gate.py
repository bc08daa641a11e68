"""Making calls wait their turn."""

import asyncio
from collections import deque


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
        """The next so many, or all if there are fewer."""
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
        """Grow a little, after a call that succeeded."""
        self._size = min(self._most, self._size + 1 / self._size)
