"""One person's connection to a study: a player whose replies arrive over HTTP. None of this outlives the server."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..contracts.asking import View
from ..contracts.player import Options, Player, Reply, Request
from ..contracts.screens import Screen
from ..format.identity import PlayerIdentity
from ..plan.players import PlannedPlayer
from .clock import Clock

POLL_SECONDS = 10
GRACE_SECONDS = 3
"""A page asks for news again at once, so one that has not for so long is gone."""


class Participant(Player):
    """Whether a person's page is there, what it shows, and the move that is awaited from it."""

    price = (0.0, 0.0)

    def __init__(self, name: str, clock: Clock) -> None:
        self.name, self._clock = name, clock
        self.planned = PlannedPlayer(PlayerIdentity(name=name, kind="human", model=name), Options(timeout=None))
        self.version = time.time_ns() // 1_000_000
        self.was_heard = False
        """Whether the page has been there since the server started."""
        self.episode = 0
        """Counts their episodes, for `turn`."""
        self.request: Request | None = None
        self.view: View | None = None
        """That of their last request, or a newer one while they wait."""
        self.sent: str | None = None
        self.result: tuple[Screen | None, float | None] | None = None
        """How their last episode ended, and its score."""
        self.last_progress = clock.now
        """When they were last asked, moved, or saw the table change."""
        self.last_work = clock.now
        """When they last touched their page."""
        self.warning: int | None = None
        """The first that warns them of their present deadline."""
        self.warned_at: float | None = None
        """When their page said that it shows that one. A warning that is sent to a sleeping phone reaches nobody."""
        self._present_until, self._polls = clock.now, 0
        self._answer: asyncio.Future[str] | None = None
        self._changed = asyncio.Event()

    @property
    def turn(self) -> str | None:
        """Names the move that is due, so that one sent twice, or late, is not taken for the next."""
        is_due = self._answer and not self._answer.done()
        return f"{self.episode}.{self.request.move}" if self.request and is_due else None

    @property
    def is_present(self) -> bool:
        """Whether their page is waiting for news, or has only just had some."""
        return self._polls > 0 or self._clock.now < self._present_until

    @property
    def absent_for(self) -> float:
        """Seconds."""
        return 0 if self.is_present else self._clock.now - self._present_until

    def has_seen(self, version: int) -> None:
        """Their page says what it shows."""
        if self.warning is not None and version >= self.warning and self.warned_at is None:
            self.warned_at = self._clock.now

    def work(self) -> None:
        """They have touched their page."""
        self.last_work = self._clock.now

    def hear(self) -> None:
        """Their page has made a request."""
        self.was_heard, self._present_until = True, self._clock.now + GRACE_SECONDS

    def hang_up(self) -> None:
        """Their page has closed its connection."""
        self._present_until = self._clock.now

    @contextmanager
    def polling(self) -> Iterator[None]:
        """While their page waits for news."""
        self._polls += 1
        try:
            yield
        finally:
            self._polls -= 1

    def begin(self, episode: int) -> None:
        """Clear the page for an episode."""
        self.episode, self.last_progress = episode, self._clock.now
        self.request = self.view = self.sent = self.result = self._answer = None
        self.touch()

    async def reply(self, request: Request) -> Reply:
        """Wait for `answer`."""
        self.request, self._answer = request, asyncio.get_running_loop().create_future()
        self.view, self.last_progress = request.view, self._clock.now
        self.sent = self.warning = self.warned_at = None
        self.touch()
        return Reply(text=await self._answer)

    def answer(self, turn: str, text: str) -> bool:
        """Take a move if it is due. A slip raises `Illegal`, and costs nothing."""
        if turn != self.turn or not self.request or not self._answer:
            return False
        self.request.parse(text)
        self._answer.set_result(text)
        self.sent, self.last_progress = text, self._clock.now
        self.touch()
        return True

    def show_result(self, screen: Screen | None, score: float | None) -> None:
        """How their episode has ended. One that does not count for them has no score."""
        self.result, self.last_progress = (screen, score), self._clock.now
        self.touch()

    def waits(self, view: View) -> None:
        """Show the table. It is no progress if it is the same, as when a model is tried again."""
        if view != self.view:
            self.view, self.last_progress = view, self._clock.now
            self.touch()

    def touch(self) -> None:
        """Wake the page."""
        self.version += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self, seen: int) -> None:
        """Wait a while for a `version` after that."""
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                if seen == self.version:
                    await self._changed.wait()
