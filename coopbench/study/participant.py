"""One person in a study: a player whose replies arrive over HTTP."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from ..contracts.asking import View
from ..contracts.player import Options, Player, Reply, Request
from ..format.identity import PlayerIdentity
from ..format.record import Record
from ..format.study import Dismissed, Seated
from ..plan.players import PlannedPlayer
from ..providers.faults import ProviderError

POLL_SECONDS = 10


class Participant(Player):
    """A person's place in the study, and the move that is awaited from them."""

    price = (0.0, 0.0)

    def __init__(self, name: str, on_absence: Callable[[Dismissed], None]) -> None:
        self.name = name
        self.planned = PlannedPlayer(PlayerIdentity(name=name, kind="human", model=name), Options(timeout=None))
        self.played: list[Seated] = []
        self.playing = False
        self.dismissed: Dismissed | None = None
        self.verdict: str | None = None
        """How the last episode ended, until the person asks for the next."""
        self.patience: float | None = None
        """Seconds for a move, when other people wait for it."""
        self.request: Request | None = None
        self.view: View | None = None
        """What their page shows: the view of their last request, or a newer one while they wait."""
        self.asked_at = self.idle_since = self.last_heard = time.monotonic()
        self.version = time.time_ns() // 1_000_000
        self._answer: asyncio.Future[str] | None = None
        self._changed = asyncio.Event()
        self._on_absence = on_absence

    @property
    def turn(self) -> str | None:
        """Names the move that is due, so that one sent twice, or late, is not taken for the next."""
        due = self.request and self._answer and not self._answer.done()
        return f"{len(self.played)}.{self.request.move}" if self.request and due else None

    @property
    def present(self) -> bool:
        """Whether their page has asked for news lately."""
        return time.monotonic() - self.last_heard < 1.5 * POLL_SECONDS

    async def reply(self, request: Request) -> Reply:
        """Wait for `answer`. A person who outlasts `patience` is dismissed."""
        self.request, self._answer = request, asyncio.get_running_loop().create_future()
        self.view, self.asked_at = request.view, time.monotonic()
        self.touch()
        try:
            return Reply(text=await asyncio.wait_for(self._answer, self.patience))
        except TimeoutError:
            self._on_absence(Dismissed(person=self.name, excused=False))
            raise ProviderError(f"made no move within {self.patience:g} s", "stop_episode") from None

    def answer(self, turn: str, text: str) -> bool:
        """Take a move if it is due. A slip raises `Illegal`, and costs nothing."""
        if turn != self.turn or not self.request or not self._answer:
            return False
        self.request.parse(text)
        self._answer.set_result(text)
        self.touch()
        return True

    def waits(self, view: View) -> None:
        """Show the table while another seat thinks."""
        self.view = view
        self.touch()

    def finished(self, record: Record, verdict: str) -> None:
        """Keep the result for their page."""
        self.verdict = f"{verdict} Score: {record.score:.0%}."

    def touch(self) -> None:
        """Wake the page."""
        self.version += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        """Wait a while for the next `touch`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._changed.wait()
