"""The runner: many episodes in flight, each reply written down before it is used."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from ..contracts.player import Player, Request
from ..format.journal import LookedUp, Replied, Said, Stopped
from ..format.record import Record
from ..keys import safe_message
from ..plan.plan import Job, Plan
from ..plan.players import PlannedPlayer
from ..providers.faults import ProviderError
from ..text import encodable
from .budget import Budget
from .calls import PlayerCalls
from .episode import Episode, judge, pending_words
from .ledger import Ledger
from .resume import OutOfStep, free_reply, resumed
from .retry import Channel, PlayerFault
from .validators import Validators


class Runner:
    """Plays a plan's episodes into a ledger. `placed` are an executor's stand-ins for players, by name."""

    def __init__(
        self, plan: Plan, ledger: Ledger, concurrency: int, budget: Budget, placed: Mapping[str, Player] | None = None
    ) -> None:
        self.unfinished: Counter[str] = Counter()
        """How many episodes were left, by reason."""
        self.budget = budget
        self._plan, self._ledger, self._concurrency = plan, ledger, concurrency
        self._in_flight = asyncio.Semaphore(concurrency)
        self.validators = Validators(plan, concurrency)
        self._calls: dict[str, PlayerCalls] = {}
        for name, player in plan.players.items():
            if player.connection:
                self.add_player(player, (placed or {}).get(name, player.connection))

    def add_player(self, player: PlannedPlayer, connection: Player) -> None:
        """Send this player's requests to `connection`."""
        calls = PlayerCalls(player, connection, self._ledger, self._concurrency, self._in_flight, self.budget)
        self._calls[calls.name] = calls

    async def close(self) -> None:
        """Close every player's connection."""
        for calls in self._calls.values():
            await calls.close()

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

    def model_channels(self) -> dict[str, Channel]:
        """By name, for those who watch over the models."""
        return {name: calls.channel for name, calls in self._calls.items() if calls.is_model}

    def obstacle(self, names: Iterable[str]) -> str | None:
        """Why one of these players has stopped, if one has."""
        for name in names:
            calls = self._calls.get(name)  # bots have none
            if calls and calls.stopped:
                return calls.stopped
        return None

    async def play(self, job: Job, on_record: Callable[[Record], None] | None = None) -> str | None:
        """Play an episode from where the journal left it. Returns why it is unfinished, if it is."""
        reason = self.obstacle(player.name for player in job.team) or self.validators.obstacle(job.dealer.protocol.id)
        if reason:
            self.unfinished[reason] += 1
            return reason
        try:
            episode = await self._resumed(job)
            await self._play_out(job, episode)
            record, verdict = episode.record(), episode.outcome.describe()
        except PlayerFault as error:
            return self._leave(job, str(error), error.name)
        except (ProviderError, OutOfStep) as error:
            return self._leave(job, str(error))
        except Exception as error:
            return self._leave(job, safe_message(f"{job.dealer.game.name} raised {type(error).__name__}: {error}"))
        self._ledger.finish(record)
        if on_record:
            on_record(record)
        for name in self._calls.keys() & record.players:
            self._calls[name].finished(record, verdict)
        return None

    async def _resumed(self, job: Job) -> Episode:
        """The episode as it was left, with each agent's memory restored; or a new one, if that cannot be done."""
        episode, moves = resumed(job, self._ledger)
        for request, said in () if episode.done else moves:
            calls = self._calls.get(job.team[request.seat].name)
            if calls and not await calls.remind(request, said):
                if any(player.kind == "human" for player in job.team):  # who would know the instance by now
                    raise ProviderError(f"{calls.name} did not repeat its moves, and has no `remember`", "stop_episode")
                calls.warn_once("memory", "it did not repeat its moves, so its unfinished episodes start again")
                self._ledger.drop(job.id, [player.name for player in job.team], "the episode was started again")
                return resumed(job, self._ledger)[0]
        return episode

    def _leave(self, job: Job, reason: str, player: str | None = None) -> str:
        self._ledger.note(Stopped(episode=job.id, step=self._ledger.next_step(job.id), reason=reason, player=player))
        self.unfinished[reason] += 1
        return reason

    async def _play_out(self, job: Job, episode: Episode) -> None:
        # Bots alone are quicker to play again than to journal.
        journalled = any(player.kind != "bot" for player in job.team)
        while not episode.done:
            words = pending_words(episode)
            if words is not None:
                rejected = await self.validators.rejected(job.dealer.protocol.id, words)
                if journalled:
                    step = self._ledger.next_step(episode.id)
                    self._ledger.note(LookedUp(episode=episode.id, step=step, rejected=rejected))
                judge(episode, rejected)
                continue
            to_call = []
            for request in episode.pending:
                text = free_reply(job, request)
                if text is None:
                    to_call.append(request)
                elif journalled:
                    self._submit(episode, request, Said(text=encodable(text)))
                else:
                    episode.submit(request.seat, text)
            if to_call:
                self._show_the_waiting(job, episode)
            if len(to_call) == 1:
                await self._call(job, episode, to_call[0])
            elif to_call:
                await self._call_together(job, episode, to_call)

    def _show_the_waiting(self, job: Job, episode: Episode) -> None:
        for seat, player in enumerate(job.team):
            if player.kind == "human" and player.name in self._calls:  # a recorded person is not there
                view = episode.waiting_view(seat)
                if view:
                    self._calls[player.name].connection.waits(view)

    async def _call_together(self, job: Job, episode: Episode, requests: list[Request]) -> None:
        # One seat's fault must not cancel the other seats' calls, which are paid for.
        calls = [self._call(job, episode, request) for request in requests]
        for error in await asyncio.gather(*calls, return_exceptions=True):
            if error:
                raise error

    async def _call(self, job: Job, episode: Episode, request: Request) -> None:
        calls = self._calls[job.team[request.seat].name]
        said = await calls.reply(request)
        calls.note_status(self._submit(episode, request, said), said.text)

    def _submit(self, episode: Episode, request: Request, said: Said) -> str:
        step = self._ledger.next_step(episode.id)
        self._ledger.note(Replied(episode=episode.id, step=step, seat=request.seat, move=request.move, reply=said))
        return episode.submit(request.seat, said)
