"""The runner: many episodes in flight, each reply written down before it is used."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from ..contracts.player import Options, Player, Reply, Request
from ..format.journal import LookedUp, Replied, Said, Stopped
from ..plan.plan import Job, Plan
from ..plan.players import PlannedPlayer
from ..providers.faults import ProviderError
from ..text import safe_message
from ..threads import in_thread
from .calls import PlayerCalls
from .episode import Episode, GameError
from .ledger import Ledger
from .limits import Budget, Limits
from .resume import OutOfStep, free_reply, resumed
from .retry import Channel, Halted


class Runner:
    """Plays a plan's episodes into a ledger. `placed` are an executor's stand-ins for players, by name."""

    def __init__(self, plan: Plan, ledger: Ledger, limits: Limits, placed: Mapping[str, Player] | None = None) -> None:
        self.unfinished: Counter[str] = Counter()
        """How many episodes were left, by reason."""
        self._plan, self._ledger, self._concurrency = plan, ledger, limits.concurrency
        self._in_flight = asyncio.Semaphore(limits.concurrency)
        self._budget = None if limits.max_cost is None else Budget(limits.max_cost, ledger.spent)
        self._validators: dict[str, Channel] = {}
        self._calls: dict[str, PlayerCalls] = {}
        for name, player in plan.players.items():
            if player.connection:
                self.add_player(player, (placed or {}).get(name, player.connection))

    def add_player(self, player: PlannedPlayer, connection: Player) -> None:
        """Send this player's requests to `connection`."""
        calls = PlayerCalls(player, connection, self._ledger, self._concurrency, self._in_flight, self._budget)
        self._calls[calls.name] = calls

    async def close(self) -> None:
        """Close every player's connection."""
        for calls in self._calls.values():
            await calls.connection.close()

    async def play_all(self, jobs: Iterable[Job], on_episode: Callable[[Job, str | None], None]) -> None:
        """Play each job, and tell `on_episode` what `play` returned for it."""

        async def work(queue: Iterator[Job]) -> None:
            for job in queue:
                on_episode(job, await self.play(job))
                await asyncio.sleep(0)  # bots never wait, and would keep replies and Ctrl-C from being heard

        # A person can follow only one episode at a time.
        has_people = bool(self._plan.people(list(self._calls)))
        queue = iter(jobs)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(1 if has_people else self._concurrency):
                    group.create_task(work(queue))
        except* Exception as errors:
            raise errors.exceptions[0] from None

    def obstacle(self, names: Iterable[str]) -> str | None:
        """Why one of these players has stopped, if one has."""
        for name in names:
            calls = self._calls.get(name)  # bots have none
            if calls and calls.stopped:
                return calls.stopped
        return None

    async def play(self, job: Job) -> str | None:
        """Play an episode from where the journal left it. Returns why it is unfinished, if it is."""
        reason = self.obstacle(player.name for player in job.team)
        if reason:
            self.unfinished[reason] += 1
            return reason
        try:
            episode = resumed(job, self._ledger)
            await self._play_out(job, episode)
            record, verdict = episode.record(), episode.outcome.describe()
        except Halted as error:
            return self._leave(job, str(error), error.name)
        except (ProviderError, OutOfStep) as error:
            return self._leave(job, str(error))
        except Exception as error:
            return self._leave(job, safe_message(f"{job.dealer.game.name} raised {type(error).__name__}: {error}"))
        self._ledger.finish(record)
        for name in self._calls.keys() & record.players:
            self._calls[name].finished(record, verdict)
        return None

    def _leave(self, job: Job, reason: str, player: str | None = None) -> str:
        self._ledger.note(Stopped(episode=job.id, step=self._ledger.next_step(job.id), reason=reason, player=player))
        self.unfinished[reason] += 1
        return reason

    async def _play_out(self, job: Job, episode: Episode) -> None:
        # Bots alone are quicker to play again than to journal.
        journalled = any(player.kind != "bot" for player in job.team)
        while not episode.done:
            if episode.pending_words is not None:
                rejected = await self._look_up(job, episode.pending_words)
                if journalled:
                    step = self._ledger.next_step(episode.id)
                    self._ledger.note(LookedUp(episode=episode.id, step=step, rejected=rejected))
                episode.judge(rejected)
                continue
            to_call = []
            for request in episode.pending:
                text = free_reply(job, request)
                if text is None:
                    to_call.append(request)
                elif journalled:
                    self._submit(episode, request, Reply(text=text))
                else:
                    episode.submit(request.seat, text)
            if len(to_call) == 1:
                await self._call(job, episode, to_call[0])
            elif to_call:
                await self._call_together(job, episode, to_call)

    async def _call_together(self, job: Job, episode: Episode, requests: list[Request]) -> None:
        # One seat's fault must not cancel the other seats' calls, which are paid for.
        calls = [self._call(job, episode, request) for request in requests]
        for error in await asyncio.gather(*calls, return_exceptions=True):
            if error:
                raise error

    async def _call(self, job: Job, episode: Episode, request: Request) -> None:
        reply = await self._calls[job.team[request.seat].name].reply(request)
        self._submit(episode, request, reply)

    def _submit(self, episode: Episode, request: Request, reply: Reply) -> None:
        said = Said(text=reply.text, reasoning=reply.reasoning, cut_off=reply.cut_off, usage=reply.usage)
        step = self._ledger.next_step(episode.id)
        self._ledger.note(Replied(episode=episode.id, step=step, seat=request.seat, move=request.move, reply=said))
        episode.submit(request.seat, reply)

    async def _look_up(self, job: Job, words: tuple[str, ...]) -> tuple[str, ...]:
        connected = self._plan.validators[job.dealer.protocol.id]
        if connected is None:
            raise GameError("a game that calls non_words needs settings that extend WordSettings")
        validator, reject = connected
        if not validator.remote:
            return tuple(reject(words))
        if validator.name not in self._validators:
            name = f"the validator {validator.name}"
            self._validators[validator.name] = Channel(name, Options().attempts, self._concurrency)
        return tuple(await self._validators[validator.name].call(partial(in_thread, partial(reject, words))))
