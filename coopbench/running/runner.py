"""The runner: many episodes in flight, each going on from its journal. A reply is written down before it is used."""

import asyncio
import secrets
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial

from ..api_keys import safe_message
from ..contracts.answer_line import split_reasoning
from ..contracts.hooks import Reject
from ..contracts.player import Options, Player, Request, ServerOptions
from ..engine.bots import Policy, bot_reply
from ..engine.episode import Episode, judge, pending_words, step
from ..engine.replay import OutOfStep, replay
from ..errors import GameError, UsageError, log
from ..format.journal import REMEDY, Cause, LookedUp, Replied, Said, Stopped
from ..format.record import Record
from ..models.agents import AgentError
from ..models.budget import Budget
from ..models.faults import ProviderError
from ..models.retries import Channel, Patience, PlayerFault
from ..plan.plan import Job, Plan
from ..plan.players import PlannedPlayer
from ..store.writer import Writer
from ..text import encodable
from ..threads import in_thread
from .calls import PlayerCalls, ServersLimit

MOST_CUTS = 3
"""After a server's limit has stopped so many of a player's episodes of one game, it plays no more of that game."""
MOST_FAULTS = 20
"""The same after so many in a row have stopped for any fault of their own, such as a filter."""

Visitor = Callable[[Request], Awaitable[Said]]
"""Gives the replies of a player that is not called, but comes for its requests."""


class DamagedJournal(UsageError):
    """An entry answers a question that the game did not ask."""


def resumed(job: Job, writer: Writer) -> tuple[Episode, list[tuple[Request, Said]]]:
    """The job's episode after the steps in its journal, and those moves."""
    instance = job.dealer.instance_of(job.recorded) if job.recorded else None
    episode = Episode(job.dealer, job.index, job.team, instance, rollout=job.rollout, learner=job.learner)
    steps = writer.recall(episode.id)
    try:
        return episode, replay(episode, steps)
    except OutOfStep as fault:
        place = writer.before.journal.place(steps[fault.number])
        raise DamagedJournal(
            f"{place} is not the next move of episode {episode.id}: a line was added, lost or moved. {REMEDY}"
        ) from None


def _free_policy(job: Job, seat: int) -> Policy | None:
    """That of a recorded person or a bot, which needs no call; None for any other player."""
    player = job.team[seat]
    if job.recorded and job.recorded.team[seat] == player:
        return partial(_recorded_reply, job.recorded)
    return partial(bot_reply, job.dealer.bot_in(job.index, job.team, seat)) if player.kind == "bot" else None


def _recorded_reply(record: Record, request: Request) -> str:
    replies = [move.reply for move in record.moves if move.seat == request.seat]
    if request.move >= len(replies):
        raise ProviderError(f"the recording has no further reply by {record.players[request.seat]}", "stop_episode")
    return replies[request.move]


@dataclass
class _Playing:
    """An episode that is being played, and what its requests have besides what the game gives them."""

    job: Job
    episode: Episode
    alias: str
    reasoning: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By seat, for each of its replies."""

    def completed(self, request: Request) -> Request:
        request.alias, request.is_private = self.alias, self.job.dealer.protocol.is_private
        request.reasoning = tuple(self.reasoning[request.seat])
        return request

    def note(self, seat: int, said: Said) -> None:
        """A reply that was cut off may be too long to be sent back."""
        self.reasoning[seat].append("" if said.cut_off else said.reasoning or split_reasoning(said.text)[0])


class Runner:
    """Plays a plan's episodes into a folder. `placed` are an executor's stand-ins for players, by name."""

    def __init__(
        self, plan: Plan, writer: Writer, concurrency: int, budget: Budget, placed: Mapping[str, Player] | None = None
    ) -> None:
        self.unfinished: Counter[str] = Counter()
        """How many episodes were left, by reason."""
        self.budget = budget
        self._plan, self._writer, self._concurrency = plan, writer, concurrency
        self._in_flight = asyncio.Semaphore(concurrency)
        self.validators = Validators(plan, concurrency)
        self._calls: dict[str, PlayerCalls] = {}
        self._patience: dict[str, Patience] = {}
        """By server, which several players may share."""
        self._faults: defaultdict[tuple[str, str], list[PlayerFault]] = defaultdict(list)
        """By player and protocol, the episodes that have stopped for faults of their own, and that still count."""
        for name, player in plan.players.items():
            if player.connection:
                self.add_player(player, (placed or {}).get(name, player.connection))

    def add_player(self, player: PlannedPlayer, connection: Player) -> None:
        patience = Patience(ahead=0)
        if isinstance(player.options, ServerOptions):
            server = player.options.base_url or player.identity.model.partition("/")[0]
            patience = self._patience.setdefault(server, Patience(ahead=self._concurrency - 1))
        calls = PlayerCalls(player, connection, self._writer, self._concurrency, self._in_flight, self.budget, patience)
        self._calls[calls.name] = calls

    async def close(self) -> None:
        for calls in self._calls.values():
            await calls.close()

    async def play_all(self, jobs: Iterable[Job], on_episode: Callable[[Job, str | None], None]) -> None:
        """Play each job, and tell `on_episode` what `play` returned for it."""

        async def work(queue: Iterator[Job]) -> None:
            for job in queue:
                if self.budget.is_closed:
                    return
                with self._precedence(job):
                    on_episode(job, await self.play(job))
                await asyncio.sleep(0)  # bots never wait, and would keep replies and Ctrl-C from being heard

        # A person can follow only one episode at a time.
        has_people = bool(self._plan.people(list(self._calls)))
        queue = iter(jobs)
        workers = [asyncio.create_task(work(queue)) for _ in range(1 if has_people else self._concurrency)]
        try:
            done, _ = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            await asyncio.gather(*done)
        except asyncio.CancelledError:
            await self.settle()
            raise
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def settle(self) -> None:
        """Make no further call, and wait for those in flight, whose replies would otherwise be paid for twice."""
        if self.budget.in_flight:
            calls = "calls" if self.budget.limit is None else "paid calls"
            log.warning("waiting for %d %s in flight. Another Ctrl-C gives them up", self.budget.in_flight, calls)
        await self.budget.settle()

    def _precedence(self, job: Job) -> AbstractContextManager[None]:
        calls = (self._calls.get(player.name) for player in job.team)
        moves = sum(job.dealer.most_moves(seat) or 1 for seat, each in enumerate(calls) if each and each.is_limited)
        return self.budget.precedence(job.id, moves) if moves else nullcontext()

    def model_channels(self) -> dict[str, Channel]:
        """By name, for those who watch over the models."""
        return {name: calls.channel for name, calls in self._calls.items() if calls.is_model}

    def _obstacle(self, job: Job) -> str | None:
        """Why one of its players, or its validator, has stopped, if one has."""
        for player in job.team:
            calls = self._calls.get(player.name)  # bots have none
            if calls and calls.channel.stopped:
                return calls.channel.stopped
        return self.validators.obstacle(job.dealer.protocol.id)

    async def play(
        self, job: Job, on_record: Callable[[Record], None] | None = None, visitor: Visitor | None = None
    ) -> str | None:
        """Play an episode from where the journal left it. Returns why it is unfinished, if it is."""
        reason = self._obstacle(job)
        if reason:
            self.unfinished[reason] += 1
            return reason
        try:
            for player in job.team:
                self._require_room(job, player.name)
            playing = await self._resumed(job)
            await self._play_out(playing, visitor)
            record = playing.episode.record()
        except PlayerFault as error:
            if error.fault:
                self._after_fault(job, error)
            return self._leave(job, str(error), error.name, self._cause(error))
        except (ProviderError, DamagedJournal) as error:
            return self._leave(job, str(error))
        except Exception as error:
            return self._leave(job, safe_message(f"{job.dealer.game.name} raised {type(error).__name__}: {error}"))
        self._writer.finish(record)
        if on_record:
            on_record(record)
        for name in self._calls.keys() & record.players:
            self._calls[name].finished(record, playing.alias)
            self._faults[name, record.protocol] = list(filter(_is_cut, self._faults[name, record.protocol]))
        return None

    async def _resumed(self, job: Job) -> _Playing:
        """The episode as it was left, with each agent's memory restored; or a new one, if that cannot be done."""
        episode, moves = resumed(job, self._writer)
        # It keeps its alias, so that a server's memory of it still holds.
        earlier = (entry.alias for entry in self._writer.recall(episode.id) if entry.kind == "reply")
        playing = _Playing(job, episode, next(earlier, None) or secrets.token_hex(8))
        for request, said in () if episode.done else moves:
            calls = self._calls.get(job.team[request.seat].name)
            if calls and not await calls.remind(playing.completed(request), said):
                if any(player.kind == "human" for player in job.team):  # who would know the instance by now
                    raise ProviderError(f"{calls.name} did not repeat its moves, and has no `remember`", "stop_episode")
                calls.warn_once("memory", "it did not repeat its moves, so its unfinished episodes start again")
                self._writer.drop(job.id, [player.name for player in job.team], "the episode was started again")
                return await self._resumed(job)
            playing.note(request.seat, said)
        return playing

    def _require_room(self, job: Job, player: str) -> None:
        """What has stopped so many episodes of a game will stop more, and each may be paid for."""
        faults = self._faults.get((player, job.dealer.protocol.id))
        if faults and (len(faults) >= MOST_FAULTS or sum(map(_is_cut, faults)) >= MOST_CUTS):
            raise PlayerFault(player, str(faults[0]), ProviderError(str(faults[0])))

    def _after_fault(self, job: Job, error: PlayerFault) -> None:
        self._faults[error.name, job.dealer.protocol.id].append(error)
        is_prompt = isinstance(error.fault, ServersLimit) and error.fault.cut is None
        if is_prompt and not job.dealer.game.history and all(player.kind != "human" for player in job.team):
            # Its earlier prompts were nearly as long, and may have been shortened unseen.
            self._writer.drop(job.id, [player.name for player in job.team], "its prompts may have been shortened")

    def _cause(self, error: PlayerFault) -> Cause:
        """A server's limit is no refusal, since the user can raise it; nor is a fault in the user's own agent."""
        if error.fault is None:
            return "budget" if self.budget.is_spent else "outage"
        is_users = isinstance(error.fault, ServersLimit | AgentError)
        is_refusal = error.fault.remedy in ("stop_episode", "refused") and not is_users
        return "refusal" if is_refusal and error.name in self.model_channels() else "episode"

    def _leave(self, job: Job, reason: str, player: str | None = None, cause: Cause = "episode") -> str:
        number = self._writer.next_step(job.id)
        self._writer.note(Stopped(episode=job.id, step=number, reason=reason, cause=cause, player=player))
        self.unfinished[reason] += 1
        return reason

    async def _play_out(self, playing: _Playing, visitor: Visitor | None) -> None:
        job, episode = playing.job, playing.episode
        # Bots alone are quicker to play again than to journal.
        is_journalled = any(player.kind != "bot" for player in job.team)
        submit = partial(self._submit, playing) if is_journalled else None
        policies = [_free_policy(job, seat) for seat in range(len(job.team))]

        def free_reply(request: Request) -> str | None:
            policy = policies[request.seat]
            return policy(request) if policy else None

        while True:
            step(episode, free_reply, submit=submit)
            words, requests = pending_words(episode), episode.pending
            if words is not None:
                rejected = await self.validators.rejected(job.dealer.protocol.id, words)
                if is_journalled:
                    number = self._writer.next_step(episode.id)
                    self._writer.note(LookedUp(episode=episode.id, step=number, rejected=rejected))
                judge(episode, rejected)
            elif requests:
                self._show_the_waiting(job, episode)
                await _together([self._call(playing, request, visitor) for request in requests])
            else:
                return

    def _show_the_waiting(self, job: Job, episode: Episode) -> None:
        for seat, player in enumerate(job.team):
            if player.kind == "human" and player.name in self._calls:  # a recorded person is not there
                view = episode.waiting_view(seat)
                if view:
                    self._calls[player.name].connection.waits(view)

    async def _call(self, playing: _Playing, request: Request, visitor: Visitor | None) -> None:
        name = playing.job.team[request.seat].name
        if visitor and name not in self._calls:
            self._submit(playing, request.seat, await visitor(request))
            return
        calls = self._calls[name]
        self._require_room(playing.job, calls.name)
        said = await calls.reply(playing.completed(request))
        calls.note_status(self._submit(playing, request.seat, said), said.text)

    def _submit(self, playing: _Playing, seat: int, reply: str | Said) -> str:
        episode, said = playing.episode, Said(text=encodable(reply)) if isinstance(reply, str) else reply
        move = next(request.move for request in episode.pending if request.seat == seat)
        number, alias = self._writer.next_step(episode.id), playing.alias
        self._writer.note(Replied(episode=episode.id, step=number, seat=seat, move=move, reply=said, alias=alias))
        playing.note(seat, said)
        return episode.submit(seat, said)


def _is_cut(error: PlayerFault) -> bool:
    return isinstance(error.fault, ServersLimit)


async def _together(calls: Sequence[Awaitable[None]]) -> None:
    if len(calls) == 1:
        await calls[0]
        return
    # One seat's fault must not cancel the other seats' calls, which are paid for.
    for error in await asyncio.gather(*calls, return_exceptions=True):
        if error:
            raise error


class Validators:
    """A plan's word validators, which are plugins and may be remote.

    One that breaks its contract is stopped and named, and the game is not blamed.
    """

    def __init__(self, plan: Plan, concurrency: int) -> None:
        self._connected = plan.validators
        self.channels = {
            validator.name: Channel(f"the validator {validator.name}", Options().attempts, concurrency)
            for validator, _ in filter(None, plan.validators.values())
        }

    def has_one(self, protocol: str) -> bool:
        return self._connected.get(protocol) is not None

    def obstacle(self, protocol: str) -> str | None:
        """Why a protocol's validator has stopped, if it has."""
        connected = self._connected.get(protocol)
        return self.channels[connected[0].name].stopped if connected else None

    async def rejected(self, protocol: str, words: tuple[str, ...]) -> tuple[str, ...]:
        """Those of `words` that do not exist. Raises `ProviderError` if there is no verdict."""
        connected = self._connected[protocol]
        if connected is None:
            raise GameError("a game that calls non_words needs settings that extend WordSettings")
        validator, reject = connected
        channel = self.channels[validator.name]
        if validator.remote:
            return await channel.call(partial(in_thread, partial(_verdict, reject, words)))
        try:
            return _verdict(reject, words)
        except ProviderError as error:
            raise channel.stop(str(error)) from None


def _verdict(reject: Reject, words: tuple[str, ...]) -> tuple[str, ...]:
    try:
        returned: Collection[str] = reject(words)
        # Both of these can be iterated, and would give a wrong verdict without a sign.
        if isinstance(returned, Mapping | str):
            raise TypeError(f"it returned a {type(returned).__name__}, not a list of the words that do not exist")
        return tuple(word for word in returned if word in words)
    except ProviderError:
        raise
    except Exception as error:
        raise ProviderError(f"{type(error).__name__}: {error}", "stop_player") from None
