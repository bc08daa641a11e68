"""One episode, whose player fetches its requests and brings its replies."""

import asyncio
import secrets
import time
from collections import deque
from typing import NamedTuple

from ..contracts.player import Request
from ..errors import log
from ..format.journal import Said
from ..format.record import Mark, Record, Usage
from ..plan.plan import Job
from ..play.runner import Runner

SLOW_SECONDS = 0.5
"""No client gives up on a step sooner."""


class Result(NamedTuple):
    """All that is kept of a finished episode."""

    score: float
    ending: str
    marks: list[Mark | None]
    """For each of the player's replies."""


class Visit:
    """It begins to play at once. Only the holder of its `ticket` can see it or move in it."""

    def __init__(self, job: Job, player: str, runner: Runner, tasks: asyncio.TaskGroup) -> None:
        self.job, self.player = job, player
        self.secret = secrets.token_hex(16)
        self.replies = 0
        self.result: Result | None = None
        self.failure: str | None = None
        """Why it is unfinished, if a partner or the game has failed. It is for the operator, and may hold secrets."""
        self.is_released = False
        """Whether its client has gone, or has asked for another."""
        self.has_socket = False
        """Whether its client keeps a connection, and so is not gone merely for being silent."""
        self._last_reply: tuple[str, float] | None = None
        """Its text, and when it came."""
        self._heard = time.monotonic()
        self._asked: deque[tuple[Request, asyncio.Future[Said]]] = deque()
        self._answered: list[tuple[int, int]] = []
        """The seat and the move of each of the present client's replies."""
        self._news = asyncio.Event()
        self._task = tasks.create_task(self._play(runner))

    @property
    def ticket(self) -> str:
        """It names the move too, so that a reply which is sent twice is not taken for the next."""
        return f"{self.secret}.{self.replies}"

    @property
    def request(self) -> Request | None:
        """The one to answer now. Seats that move at the same time take turns."""
        return self._asked[0][0] if self._asked else None

    @property
    def is_over(self) -> bool:
        """Whether it has a result or a failure."""
        return bool(self.result or self.failure)

    def is_free(self, patience: float) -> bool:
        """Whether it waits for a client that is gone, or has been silent for so many seconds."""
        return bool(self._asked) and (self.is_released or time.monotonic() - self._heard > patience)

    @property
    def is_busy(self) -> bool:
        """Whether a partner is moving."""
        return not (self._asked or self.is_over)

    def may_have_timed_out(self, reply: str) -> bool:
        """Whether this was the last reply over a socket, and the answer to it was slow and has reached nobody."""
        if not (self.has_socket and self._last_reply and self._last_reply[0] == reply):
            return False
        answered = time.monotonic() if self.is_busy else self._heard
        return (self.is_busy or self.is_released) and answered - self._last_reply[1] > SLOW_SECONDS

    def hand_over(self, is_same_client: bool = False) -> None:
        """Give it to another connection. The last one's ticket is then worthless."""
        self.secret, self.is_released, self._heard = secrets.token_hex(16), False, time.monotonic()
        if not is_same_client:
            self._answered.clear()

    def answer(self, said: Said) -> None:
        """Reply to the `request`."""
        request, waiting = self._asked.popleft()
        waiting.set_result(said.model_copy(update={"usage": Usage(seconds=time.monotonic() - self._heard)}))
        self._answered.append((request.seat, request.move))
        self.replies, self.is_released = self.replies + 1, False
        self._last_reply = said.text, time.monotonic()

    async def settled(self) -> None:
        """Wait until the last reply is written down, and there is a request or an end."""
        await asyncio.sleep(0)
        while self.is_busy:
            self._news.clear()
            await self._news.wait()
        self._heard = time.monotonic()

    def cancel(self) -> None:
        """Stop playing it."""
        self._task.cancel()

    async def _play(self, runner: Runner) -> None:
        try:
            self.failure = await runner.play(self.job, self._finished, self._ask)
        except BaseException:  # such as a failed write, which ends the server. A client must not be left waiting
            self.failure = "the server has stopped"
            raise
        finally:
            self._news.set()
        if self.failure:
            log.warning("an episode of %s is unfinished: %s", self.player, self.failure)

    async def _ask(self, request: Request) -> Said:
        reply: asyncio.Future[Said] = asyncio.get_running_loop().create_future()
        self._asked.append((request, reply))
        self._news.set()
        return await reply

    def _finished(self, record: Record) -> None:
        marks = [[move.mark for move in record.moves if move.seat == seat] for seat in range(len(record.players))]
        self.result = Result(record.score, record.ending, [marks[seat][move] for seat, move in self._answered])
