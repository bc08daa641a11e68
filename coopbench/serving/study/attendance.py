"""People and time: whose page is there, whose clock runs, and who has waited for long enough. None of it is stored."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from ...contracts.asking import View
from ...contracts.player import Options, Player, Reply, Request
from ...contracts.screens import Screen
from ...format.identity import PlayerIdentity
from ...plan.players import PlannedPlayer
from .design import Design
from .roll import Person, Roll

LONGEST_STEP = 1.0
LONGEST_WAIT = 3
"""In units of patience, the most that a person who is still at work may keep another waiting."""
FOR_PEOPLE = 2
"""Likewise, the wait for a person's move that earns the code. After one, they have moved or left, or are at work."""
WARNING_SHARE = 1 / 3
"""The last part of a person's time, in which their page warns them."""

POLL_SECONDS = 10
GRACE_SECONDS = 3
"""A page asks for news again at once, so one that has not for so long is gone."""


class Clock:
    """Seconds since the server started, without those in which it was stalled or asleep. It needs a regular `tick`."""

    def __init__(self, wall: Callable[[], float] = time.time) -> None:
        self._wall = wall
        self._seconds, self._ticked = 0.0, wall()

    @property
    def now(self) -> float:
        return self._seconds + min(max(0, self._wall() - self._ticked), LONGEST_STEP)

    @property
    def date(self) -> datetime:
        """The real time, for the record."""
        return datetime.fromtimestamp(self._wall(), UTC)

    def tick(self) -> float:
        """Returns the real seconds since the last one."""
        self._seconds, before, self._ticked = self.now, self._ticked, self._wall()
        return self._ticked - before


class Deadline(NamedTuple):
    """For a person who has something to do."""

    seconds: float
    is_for_others: bool
    """Whether another person is kept waiting, so that the game is at stake."""
    warns: bool
    can_be_put_off: bool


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
        self.practises_on: asyncio.Event | None = None
        """At the result of a practice game that another follows, it is set once they go on."""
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
        return 0 if self.is_present else self._clock.now - self._present_until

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
        self.sent = None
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


class Attendance:
    """It only answers questions, and the `Study` acts on them."""

    def __init__(self, roll: Roll, participants: Mapping[str, Participant], clock: Clock, design: Design) -> None:
        self._roll, self._participants, self._clock, self._patience = roll, participants, clock, design.patience
        self._hides_partner = design.hide_partner
        """If so, every partner has a person's clocks, which would else give it away."""

    def others(self, person: Person) -> list[Participant]:
        group = self._roll.group(person.seated[-1]) if person.phase == "playing" else []
        return [self._participants[each.name] for each in group if each is not person]

    def deadline(self, person: Person) -> Deadline | None:
        """None while they have nothing to do but wait. Their phone may sleep then.

        Any sign of work gives them their whole time again, up to a limit if others wait.
        """
        own = self._participants[person.name]
        is_at_a_result = person.phase == "result" or (person.phase == "practice" and own.result is not None)
        if not (is_at_a_result or (own.turn and person.phase in ("practice", "playing"))):
            return None
        others_wait = [other.last_progress for other in self.others(person) if not other.turn]
        if self._hides_partner and person.phase == "playing":
            others_wait = others_wait or [own.last_progress]
        start = max(own.last_progress, min(others_wait, default=own.last_progress))
        now = self._clock.now
        left = max(start, own.last_work) + self._patience - now
        at_most = start + LONGEST_WAIT * self._patience - now if others_wait else math.inf
        seconds = max(0, min(left, at_most))
        return Deadline(seconds, bool(others_wait), seconds < WARNING_SHARE * self._patience, left < at_most)

    def is_there(self, person: Person) -> bool:
        """A tab that is open, and has been idle past a warning, is not."""
        own, limit = self._participants[person.name], self.deadline(person)
        is_idle = limit and limit.warns and self._clock.now - own.last_work > (1 - WARNING_SHARE) * self._patience
        return own.is_present and not is_idle

    def waited(self, person: Person) -> float:
        """Seconds: for a game, or for a move of another's."""
        own = self._participants[person.name]
        if person.phase == "lobby":
            return person.waited(self._clock.date)
        return self._clock.now - own.last_progress if person.phase == "playing" and not own.turn else 0

    def longest_wait(self, person: Person) -> float:
        """The seconds after which their present wait earns the code."""
        awaits_people = self._hides_partner or any(other.turn for other in self.others(person))
        return self._patience * (FOR_PEOPLE if awaits_people and person.phase == "playing" else 1)

    def has_left_the_lobby(self, person: Person) -> bool:
        """Nobody can be seated with a page that is gone."""
        return person.phase == "lobby" and self._participants[person.name].absent_for > self._patience
