"""Keeping a run within `--max-cost`, though a call's cost is known only once it has been billed.

A call sets out only if the limit would not be reached even were all those in flight to cost the most that they can.
So only the last call to set out can pass the limit.
"""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..format.record import Usage
from .faults import ProviderError
from .retries import Waiters


@dataclass
class _Open:
    """An episode that has begun."""

    calls: float
    """The paid calls that it is still expected to make."""
    turn: asyncio.Event


class Budget:
    """What a run may still spend, and its calls in flight. It is shared by all the run's players."""

    def __init__(self, limit: float | None, billed: float = 0, presumed: float = 0) -> None:
        self.limit, self.billed = limit, billed
        self.presumed = presumed
        """The most that the calls of unknown cost can have cost."""
        self.is_closed = False
        """Whether the run is ending, and only waits for the calls in flight."""
        self._held: list[float] = []
        self._waiters, self._released = Waiters(), asyncio.Event()
        self._open: dict[str, _Open] = {}
        self._at_start, self._moves = self.spent, 0
        self._last_held = math.inf

    @property
    def spent(self) -> float:
        """What counts against the limit."""
        return self.billed + self.presumed

    @property
    def is_spent(self) -> bool:
        return self.limit is not None and self.spent >= self.limit

    @property
    def in_flight(self) -> int:
        return len(self._held)

    def count(self, usage: Usage) -> None:
        self.billed += usage.cost or 0
        self.presumed += usage.presumed or 0

    def in_words(self) -> str:
        more = f", and up to ${self.presumed:.4f} more for calls whose cost is unknown" if self.presumed else ""
        return f"${self.billed:.4f}{more}"

    async def settle(self) -> None:
        """Let no further call set out, and wait until none is in flight."""
        self.is_closed = True
        while self._held:
            self._released.clear()
            await self._released.wait()

    async def room(self, on_wait: Callable[[], None]) -> None:
        """Wait until a paid call may set out. Raises `ProviderError` if none will."""
        while not self.is_spent and self.spent + sum(self._held) >= (self.limit or math.inf):
            on_wait()
            await self._waiters.wait()
        self._waiters.wake()  # the next may go too
        if self.is_spent:
            reason = f"the run has cost {self.in_words()}, and --max-cost is ${self.limit:g}; raise it to go on"
            raise ProviderError(reason, "stop_player")

    def hold(self, most: float) -> None:
        """A call sets out, and may cost so much. Pass the same to `release`."""
        self._held.append(most)
        if most:
            self._last_held = most
            self._give_turns()

    def release(self, most: float) -> None:
        self._held.remove(most)
        self._released.set()
        if most:
            self._waiters.wake()
            self._give_turns()

    @contextmanager
    def precedence(self, episode: str, calls: float) -> Iterator[None]:
        """While an episode is played, keep money for its calls from the episodes that began later.

        Otherwise the money would go to the first moves of many episodes, and finish only the short ones.
        """
        self._open[episode] = _Open(calls, asyncio.Event())
        self._give_turns()
        try:
            yield
        finally:
            del self._open[episode]
            self._give_turns()

    async def turn_of(self, episode: str) -> None:
        """Wait until the episodes that began earlier leave money for a call in this one."""
        if episode in self._open:
            await self._open[episode].turn.wait()

    def note_move(self, episode: str) -> None:
        self._moves += 1
        if episode in self._open:
            self._open[episode].calls = max(1, self._open[episode].calls - 1)

    def _give_turns(self) -> None:
        # One call at its most is counted in, since the first replies to come are the short ones.
        mean = (self.spent - self._at_start + self._last_held) / (1 + self._moves)
        is_over = self.limit is None or self.is_spent
        left = (self.limit or 0) - self.spent
        for episode in self._open.values():
            if left > 0 or is_over:
                episode.turn.set()
            else:
                episode.turn.clear()
            left -= episode.calls * mean
