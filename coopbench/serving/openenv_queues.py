"""Which episode a client gets next: any that it likes in training, and the next of its run on the test split."""

import hmac
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import count
from random import Random
from tempfile import TemporaryDirectory

from pydantic import Field

from ..errors import UsageError
from ..format.identity import names_game
from ..format.journal import JournalEntry
from ..format.record import Record
from ..frozen import Frozen
from ..plan.plan import Job, Plan
from ..running.destination import fitted
from ..store.folder import Folder
from ..store.progress import Progress
from ..store.writer import Writer

MOST_PLAYERS = 100


class Wish(Frozen):
    """What a client asks for, when it begins an episode."""

    player: str | None = None
    key: str | None = None
    game: str | None = None
    seed: int | None = Field(default=None, ge=0)


class TrainingEpisodes:
    """Endless episodes. A `seed` is the number of an instance, and asking for it again gives a further try."""

    keeps_episodes = False

    def __init__(self, plan: Plan, player: str) -> None:
        self._plan, self._player = plan, player
        self._tries: Counter[tuple[str, int]] = Counter()
        self._unasked = count()

    def admit(self, wish: Wish) -> str:
        """The name to play under. Nothing is stored, so all have the same."""
        return self._player

    def is_guarded(self, player: str) -> bool:
        return False

    def take(self, wish: Wish) -> Job:
        """All tries at an instance have the same game and seats, so that their rewards can be compared."""
        index = next(self._unasked) if wish.seed is None else wish.seed
        rng, dealers = Random(index), self._plan.dealers
        protocol = rng.choice([key for key, dealer in dealers.items() if names_game(wish.game, dealer.protocol)])
        rollout = self._tries[protocol, index]
        self._tries[protocol, index] += 1
        return rng.choice(self._plan.jobs_at(protocol, index, rollout))

    def put_back(self, player: str, job: Job) -> None:
        """Another will do as well."""

    def left(self, player: str) -> int | None:
        return None


class RankedRuns:
    """A run for each name. All of it is planned at once, so that an episode which is left out shows as unfinished.

    `plan_for` gives the plan for a name. `names` are the only ones to admit, if there are any.
    """

    keeps_episodes = True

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

    def left(self, player: str) -> int | None:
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
