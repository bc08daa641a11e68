"""The runner: many episodes in flight, each reply written down before it is used."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from random import Random
from typing import Literal, Protocol

from ..contracts.errors import ProviderError
from ..contracts.player import Options, Player, Reply, Request
from ..contracts.record import Record, Stored
from .caller import Caller, require_price
from .entrants import Entrant
from .episode import Episode, GameError
from .limits import Budget
from .plan import Job, Plan
from .retry import Channel
from .threads import in_thread


class Replied(Stored):
    kind: Literal["reply"] = "reply"
    episode: str
    seat: int
    reply: Reply


class Judged(Stored):
    kind: Literal["lookup"] = "lookup"
    episode: str
    rejected: tuple[str, ...]


class Stopped(Stored):
    kind: Literal["stop"] = "stop"
    episode: str
    reason: str


Entry = Replied | Judged | Stopped


class Ledger(Protocol):
    """Where the runner keeps its work. Once a write has raised `OSError`, all later ones do."""

    def recall(self, episode: str) -> Sequence[Entry]: ...
    def note(self, entry: Entry) -> None: ...
    def finish(self, record: Record) -> None: ...
    def refuses_temperature(self, player: str) -> bool: ...
    def note_refusal(self, player: str) -> None: ...


class Runner:
    """Checks a plan's prices and validators when it is made; plays once it is given a ledger by `open`."""

    def __init__(self, plan: Plan, concurrency: int, max_cost: float | None) -> None:
        self.unfinished: Counter[str] = Counter()
        """How many episodes were left, by reason."""
        self._plan, self._concurrency = plan, concurrency
        self._in_flight = asyncio.Semaphore(concurrency)
        self._budget = None if max_cost is None else Budget(max_cost, 0)
        self._callers: dict[str, Caller] = {}
        self._validators = {key: dealer.validator(plan.registry) for key, dealer in plan.dealers.items()}
        self._validator_channels = {
            found[0].name: Channel(f"the validator {found[0].name}", Options().attempts, concurrency)
            for found in filter(None, self._validators.values())
        }
        for name, entrant in plan.entrants.items():
            if self._budget and entrant.player:
                require_price(name, entrant.player, entrant.options)

    def open(self, ledger: Ledger, spent: float, placed: dict[str, Player] | None = None) -> None:
        """`spent` is what the folder has cost so far; `placed` are stand-ins for players, by name."""
        self._ledger = ledger
        if self._budget:
            self._budget.spent = spent
        for name, entrant in self._plan.entrants.items():
            if entrant.player:
                self.seat(entrant, (placed or {}).get(name, entrant.player))

    def seat(self, entrant: Entrant, player: Player) -> None:
        name, options = entrant.identity.name, entrant.options
        player.price = (entrant.player or player).price
        self._callers[name] = Caller(
            Channel(name, options.attempts, options.concurrency or self._concurrency),
            player,
            options,
            self._in_flight if entrant.identity.kind == "model" else nullcontext(),
            self._budget,
            entrant.identity.kind == "human" or self._ledger.refuses_temperature(name),
            self._ledger.note_refusal,
        )

    async def close(self) -> None:
        for caller in self._callers.values():
            await caller.player.close()

    async def play_all(self, jobs: Iterable[Job], on_episode: Callable[[Job, str | None], None]) -> None:
        async def work(queue: Iterator[Job]) -> None:
            for job in queue:
                on_episode(job, await self.play(job))
                await asyncio.sleep(0)  # bots never wait, and would keep replies and Ctrl-C from being heard

        people = any(each.identity.kind == "human" and each.player for each in self._plan.entrants.values())
        queue = iter(jobs)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(1 if people else self._concurrency):
                    group.create_task(work(queue))
        except* Exception as errors:
            raise errors.exceptions[0] from None

    def obstacle(self, names: Iterable[str]) -> str | None:
        """Why one of these players has stopped, if one has."""
        return next(filter(None, (self._callers[n].channel.stopped for n in names if n in self._callers)), None)

    async def play(self, job: Job) -> str | None:
        """Play an episode from where the journal left it. Returns why it is unfinished, if it is."""
        if reason := self.obstacle(player.name for player in job.team):
            self.unfinished[reason] += 1
            return reason
        try:
            episode = await self._step(job)
            record, verdict = episode.record(), episode.outcome.describe()
        except ProviderError as error:
            reason = str(error)
        except Exception as error:
            reason = str(ProviderError(f"{job.dealer.game.name} raised {type(error).__name__}: {error}"))
        else:
            self._ledger.finish(record)
            for name in self._callers.keys() & record.players:
                self._callers[name].finished(record, verdict)
            return None
        self._ledger.note(Stopped(episode=job.id, reason=reason))
        self.unfinished[reason] += 1
        return reason

    async def _step(self, job: Job) -> Episode:
        instance = job.dealer.instance_of(job.recorded) if job.recorded else None
        episode = job.dealer.episode(job.index, job.team, instance)
        for entry in self._ledger.recall(episode.id):
            if entry.kind == "reply":
                episode.submit(entry.seat, entry.reply)
            elif entry.kind == "lookup":
                episode._judge(entry.rejected)
        # Bots alone are quicker to play again than to journal.
        journalled = any(player.kind != "bot" for player in job.team)

        while not episode.done:
            if episode._words is not None:
                rejected = await self._look_up(job, episode._words)
                if journalled:
                    self._ledger.note(Judged(episode=episode.id, rejected=rejected))
                episode._judge(rejected)
                continue
            calls = []
            for request in episode.pending:
                if (text := _known_reply(job, request)) is None:
                    calls.append(request)
                elif journalled:
                    self._submit(episode, request.seat, Reply(text=text))
                else:
                    episode.submit(request.seat, text)
            if len(calls) == 1:
                await self._call(job, episode, calls[0])
            elif calls:
                # One seat's fault must not cancel the other seats' calls, which are paid for.
                errors = await asyncio.gather(
                    *(self._call(job, episode, each) for each in calls), return_exceptions=True
                )
                for error in filter(None, errors):
                    raise error
        return episode

    async def _call(self, job: Job, episode: Episode, request: Request) -> None:
        self._submit(episode, request.seat, await self._callers[job.team[request.seat].name].reply(request))

    def _submit(self, episode: Episode, seat: int, reply: Reply) -> None:
        self._ledger.note(Replied(episode=episode.id, seat=seat, reply=reply))
        episode.submit(seat, reply)

    async def _look_up(self, job: Job, words: tuple[str, ...]) -> tuple[str, ...]:
        if not (found := self._validators[job.dealer.protocol.id]):
            raise GameError("a game that calls non_words needs settings that extend WordSettings")
        validator, reject = found
        if validator.remote:
            return tuple(
                await self._validator_channels[validator.name].call(partial(in_thread, partial(reject, words)))
            )
        return tuple(reject(words))


def _known_reply(job: Job, request: Request) -> str | None:
    """The reply of a recorded person or a bot, which needs no call."""
    player = job.team[request.seat]
    if job.recorded and job.recorded.team[request.seat] == player:
        replies = [move.reply for move in job.recorded.moves if move.seat == request.seat]
        if request.move >= len(replies):
            raise ProviderError(f"the recording has no further reply by {player.name}", "stop_episode")
        return replies[request.move]
    if player.kind == "bot":
        return job.dealer.game.bots[player.model.removeprefix("bot/")](request.view, Random(request.seed))
    return None
