"""The episodes that an OpenEnv server's clients are playing, and who may see each.

A client's next one is any that it likes in training, and the next of its run on the test split.
"""

import asyncio
import hmac
import secrets
import time
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import count
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydantic import Field

from ..contracts.player import Request
from ..errors import UsageError, log
from ..format.identity import Protocol, names_game, require_game
from ..format.journal import JournalEntry, Said
from ..format.record import Mark, Record, Usage
from ..frozen import Frozen
from ..plan.plan import Job, Plan
from ..running.destination import fitted
from ..running.runner import Runner
from ..store.folder import Folder
from ..store.progress import Progress
from ..store.writer import Writer
from .server import Providers

SLOW_SECONDS = 0.5
"""No client gives up on a step sooner."""

MOST_OPEN = 4096
MOST_ENDED = 10_000
"""So many episodes' ends are kept, for a client that has missed the answer to its last reply."""
MOST_PASSED_OVER = 1000
CLOSING_SECONDS = 0.1
"""For a socket that its client has closed to be seen so."""
NO_SCORE = "a partner or the game has failed, so this episode has no score. The server's log says why; try reset later"

MOST_PLAYERS = 100


class Wish(Frozen):
    """What a client asks for, when it begins an episode."""

    player: str | None = None
    key: str | None = None
    game: str | None = None
    seed: int | None = Field(default=None, ge=0)


class TrainingEpisodes:
    """Endless episodes. A `seed` is the number of an instance, and asking for it again gives a further try."""

    def __init__(self, plan: Plan, player: str) -> None:
        self._plan, self._player = plan, player
        self._tries: Counter[tuple[str, int]] = Counter()
        self._unasked = count()

    def admit(self, wish: Wish) -> str:
        """The name to play under. Nothing is stored, so all have the same."""
        return self._player

    def take(self, wish: Wish) -> Job:
        """All tries at an instance have the same game and seats, so that their rewards can be compared."""
        index = next(self._unasked) if wish.seed is None else wish.seed
        rng, dealers = Random(index), self._plan.dealers
        protocol = rng.choice([key for key, dealer in dealers.items() if names_game(wish.game, dealer.protocol)])
        rollout = self._tries[protocol, index]
        self._tries[protocol, index] += 1
        return rng.choice(self._plan.jobs_at(protocol, index, rollout))


class RankedRuns:
    """A run for each name. All of it is planned at once, so that an episode which is left out shows as unfinished.

    `plan_for` gives the plan for a name. `names` are the only ones to admit, if there are any.
    """

    def __init__(
        self, plan_for: Callable[[str], Plan], writer: Writer, names: Collection[str], needs_keys: bool
    ) -> None:
        self._plan_for, self._writer, self._names, self._needs_keys = plan_for, writer, names, needs_keys
        self._queues: dict[str, deque[Job]] = {}
        self._keys: dict[str, bytes] = {}

    def admit(self, wish: Wish) -> str:
        """The name to play under. Its first client chooses its key, which is kept only in memory."""
        name = wish.player or (next(iter(self._names)) if len(self._names) == 1 else None)
        if name is None:
            raise UsageError('this server ranks its clients, so reset needs a name, as in {"player": "my-agent"}')
        if wish.seed is not None:
            raise UsageError("on the test split the server chooses the instances, so reset takes no seed")
        if self._needs_keys and not wish.key:
            raise UsageError("others can reach this server, so reset needs a key of your choice, to guard your name")
        key = (wish.key or "").encode(errors="replace")
        if name not in self._queues:
            self._queues[name], self._keys[name] = self._enrol(name), key
        if not hmac.compare_digest(key, self._keys[name]):
            raise UsageError(f"{name} has begun with another key; give that one, or choose another name")
        return name

    def is_guarded(self, player: str) -> bool:
        """Whether only those who have its key may play for a name."""
        return bool(self._keys[player])

    def take(self, wish: Wish) -> Job | None:
        """The next that nobody has begun since the server started."""
        queue = self._queues[self.admit(wish)]
        job = next((job for job in queue if names_game(wish.game, job.dealer.protocol)), None)
        if job:
            queue.remove(job)
        return job

    def put_back(self, player: str, job: Job) -> None:
        """One that an outage has stopped comes next, and goes on where it was."""
        self._queues[player].appendleft(job)

    def left(self, player: str) -> int:
        return len(self._queues[player])

    def _enrol(self, name: str) -> deque[Job]:
        if self._names and name not in self._names:
            raise UsageError(f"this server does not admit {name!r}")
        if len(self._queues) >= MOST_PLAYERS:
            raise UsageError(f"a server ranks at most {MOST_PLAYERS} names")
        plan = fitted(self._plan_for(name), self._writer.before)
        self._writer.adopt(plan)
        return deque(job for job in plan.jobs() if job.id not in self._writer.before.finished)


class _Unkept(Writer):
    """It knows the players, as the runner needs it to, and writes down none of the play."""

    def note(self, entry: JournalEntry) -> None:
        if entry.kind == "reply":
            self.note_ended(entry.episode, entry.seat)

    def finish(self, record: Record) -> None:
        return


@contextmanager
def unkept(plan: Plan) -> Iterator[tuple[Plan, Writer]]:
    """A writer for training, whose episodes would fill a disk."""
    with TemporaryDirectory(prefix="coopbench-") as path:
        folder = Folder(path)
        with closing(_Unkept(folder, Progress(folder))) as writer:
            yield plan, writer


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
        self.task = tasks.create_task(self._play(runner))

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


class Host:
    """`patience` is for how many seconds an episode stays a silent client's."""

    def __init__(
        self,
        queue: TrainingEpisodes | RankedRuns,
        protocols: Collection[Protocol],
        runner: Runner,
        tasks: asyncio.TaskGroup,
        patience: float,
    ) -> None:
        self.protocols = protocols
        self.runs = queue if isinstance(queue, RankedRuns) else None
        self._queue, self._runner, self._tasks, self._patience = queue, runner, tasks, patience
        self._providers = Providers(runner)
        self._failed: Counter[str] = Counter()
        """By player, the episodes that have a fault of their own, which only a restart tries again."""
        self._open: dict[str, Visit] = {}
        self._ended: OrderedDict[str, Visit] = OrderedDict()
        """Both by secret."""

    async def begin(self, wish: Wish, last_ticket: str | None) -> tuple[Visit | None, str]:
        """An episode with a move to make, or None if the player has none to begin; and the player's name.

        One that it has left comes first, and goes on where it was. So no ranked game can be skipped or begun again.
        """
        if wish.game is not None:
            require_game(wish.game, self.protocols)
        player = self._queue.admit(wish)
        self._providers.revive()
        if last_ticket:
            self.release(last_ticket, may_come_back=False)
        for _ in range(MOST_PASSED_OVER):  # a partner can end an episode before the player has a move
            visit = self._left_by(player, wish.game) or self._new(player, wish) or await self._last_resort(player, wish)
            if visit is None:
                return None, player
            await self._settle(visit)
            if visit.failure:
                raise UsageError(NO_SCORE)
            if not visit.is_over or wish.seed is not None:
                return visit, player
        raise UsageError("the player has no move to make in this game; give it another role")

    async def answer(self, ticket: str, said: Said) -> Visit:
        """Play a reply, unless its move has been made already. Returns once there is news."""
        secret = ticket.partition(".")[0]
        visit = self._open.get(secret) or self._ended.get(secret)
        if visit is None:
            raise UsageError("no episode has that ticket; reset goes on with any that is unfinished")
        if ticket == visit.ticket and visit.request:
            visit.answer(said)
        await self._settle(visit)
        return visit

    async def answer_again(self, said: Said) -> Visit:
        """For a reply with no ticket. OpenEnv's client opens a new socket when a step times out, and may repeat it."""
        visits = (*self._open.values(), *self._ended.values())
        found = [each for each in visits if each.may_have_timed_out(said.text)]
        if len(found) != 1 or (self.runs and self.runs.is_guarded(found[0].player)):
            raise UsageError("begin with reset. Over HTTP or a new socket, send the last ticket with your reply")
        self._hand_over(found[0], is_same_client=True)
        await self._settle(found[0])
        return found[0]

    def release(self, ticket: str, may_come_back: bool = True) -> None:
        """A client has let go of its episode."""
        secret = ticket.partition(".")[0]
        visit = self._open.get(secret) or self._ended.get(secret)
        if visit and (self.runs or may_come_back):
            visit.is_released = True
        elif secret in self._open:
            self._drop(self._open[secret])

    def left(self, player: str) -> int | None:
        """How many of a ranked player's episodes are unfinished, those in other clients' hands included."""
        if self.runs is None:
            return None
        begun = self._failed[player] + sum(visit.player == player for visit in self._open.values())
        return self.runs.left(player) + begun

    def close(self) -> None:
        """Stop every episode. Ranked ones go on from the journal, when the server starts again."""
        for visit in list(self._open.values()):
            self._drop(visit)

    def _left_by(self, player: str, game: str | None, even_connected: bool = False) -> Visit | None:
        for visit in self._own(player, game):
            if visit.is_free(self._patience) and (visit.is_released or even_connected or not visit.has_socket):
                return self._hand_over(visit)
        return None

    async def _last_resort(self, player: str, wish: Wish) -> Visit | None:
        """One whose client has given up on a slow step, which shows only once that ends; or has long been silent."""
        for visit in [each for each in self._own(player, wish.game) if each.is_busy and each.has_socket]:
            await visit.settled()
            await asyncio.sleep(CLOSING_SECONDS)
        return self._left_by(player, wish.game, even_connected=True)

    def _own(self, player: str, game: str | None) -> Iterator[Visit]:
        """In training all clients have one name, and no episode is another's."""
        for visit in self._open.values() if self.runs else ():
            if visit.player == player and names_game(game, visit.job.dealer.protocol):
                yield visit

    def _hand_over(self, visit: Visit, is_same_client: bool = False) -> Visit:
        held = self._open if visit.secret in self._open else self._ended
        del held[visit.secret]
        visit.hand_over(is_same_client)
        held[visit.secret] = visit
        return visit

    def _new(self, player: str, wish: Wish) -> Visit | None:
        if len(self._open) >= MOST_OPEN and not self.runs:
            for left in [each for each in self._open.values() if each.is_free(self._patience)]:
                self._drop(left)
        if len(self._open) >= MOST_OPEN:
            raise UsageError(f"{MOST_OPEN:,} episodes are open, which is the most; finish some first")
        job = self._queue.take(wish)
        if job is None:
            return None
        visit = Visit(job, player, self._runner, self._tasks)
        self._open[visit.secret] = visit
        return visit

    async def _settle(self, visit: Visit) -> None:
        await visit.settled()
        if visit.is_over and visit.secret in self._open:
            self._ended[visit.secret] = self._open.pop(visit.secret)
            if visit.failure and self._providers.are_up(player.name for player in visit.job.team):
                self._failed[visit.player] += 1
            elif visit.failure and self.runs:
                self.runs.put_back(visit.player, visit.job)
            if len(self._ended) > MOST_ENDED:
                self._ended.popitem(last=False)

    def _drop(self, visit: Visit) -> None:
        del self._open[visit.secret]
        visit.task.cancel()
