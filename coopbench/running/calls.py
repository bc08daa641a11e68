"""One player's calls: their temperature, time-out and cost, and the checks on what comes back.

An agent that calls a model only asks. The run makes each of its calls, as it would any other.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ..api_keys import redacted, redactor, safe_message
from ..contracts.player import Message, Player, Reply, Request
from ..errors import log
from ..format.journal import CutReply, Said, Wasted
from ..format.manifest import StoredPlayer
from ..format.record import TOKEN_COUNTS, AgentCall, Record, Usage, was_billed
from ..frozen import digest, seed_of
from ..models import faults, token_limits
from ..models.agents import AgentError
from ..models.budget import Budget
from ..models.completions import NoEnding
from ..models.faults import ProviderError
from ..models.prices import Meter
from ..models.retries import Channel, Patience, PlayerFault
from ..models.token_limits import CapTooLow
from ..plan.players import PlannedPlayer
from ..store.writer import Writer
from ..text import encodable, printable

T = TypeVar("T")
FEWEST_REPLIES = 10
"""Before it is warned that most of them are no move."""
TRIES_FOR_AN_ENDING = 3
"""A server that has never named an ending, and names none in so many tries at one move, is taken never to."""

Wish = tuple[list[Message], Future[Reply]]
"""Messages to send, and where the agent waits for the reply."""


class ServersLimit(ProviderError):
    """A limit that the user did not choose has cut a reply or a prompt."""

    def __init__(self, message: str, cut: CutReply | None = None) -> None:
        super().__init__(message, "stop_episode")
        self.cut = cut


class PlayerCalls:
    """Every call to one model or person goes through here. `in_flight` and `budget` are the whole run's."""

    def __init__(
        self,
        player: PlannedPlayer,
        connection: Player,
        writer: Writer,
        concurrency: int,
        in_flight: AbstractAsyncContextManager[object],
        budget: Budget,
        patience: Patience,
    ) -> None:
        self.name, self.connection = player.identity.name, connection
        self._options, self._writer, self._budget, self._patience = player.options, writer, budget, patience
        self._model = player.connection or connection
        """What is known of the model, which an executor's stand-in does not have."""
        self._with_system = player.as_sent
        self.is_model = player.identity.kind == "model"
        self.channel = Channel(self.name, player.options.attempts, player.options.concurrency or concurrency)
        self.channel.has_answered = self.name in writer.before.heard
        self._in_flight = in_flight if self.is_model else nullcontext()
        self._temperature, self._limit = player.temperature, player.options.chosen_limit()
        self._meter = Meter(player.options, self._model, writer.before.costs.lengths[self.name])
        # An agent's messages need not grow from call to call, so their counts show nothing.
        self._prompt_counts = token_limits.PromptCounts() if self._model.may_truncate and not player.agent else None
        self._agent, self._makes_calls = player.agent, player.makes_calls
        self._without_ending: Counter[tuple[str, int, int]] = Counter()
        self._never_names_endings = False
        self._redact = redactor(spare_words=True)
        self._replies: Counter[str] = Counter()
        self._warned: set[str] = set()

    @property
    def is_limited(self) -> bool:
        return self._budget.limit is not None and self.is_model and not self._meter.is_free

    async def reply(self, request: Request) -> Said:
        """The player's reply with its usage, after any retries. Raises `PlayerFault` if there is to be none."""
        request = self._with_system(request)
        said = await (self._scaffolded(request) if self._agent and self._makes_calls else self._ask(request))
        if self.is_limited:
            self._budget.note_move(request.episode)
        return said

    async def remind(self, request: Request, said: Said) -> bool:
        """Hear of a move that was made before a stop. False if an agent with memory would now make another."""
        request, agent = self._with_system(request), self._agent
        if self._prompt_counts and said.usage:
            self._prompt_counts.was_shortened(request, said.usage.input_tokens)
        if not (agent and agent.has_memory):
            return True
        if agent.can_remember:
            remember = partial(agent.remember, self._as_named(request), Reply(**said.model_dump(exclude={"calls"})))
            await self.channel.call(lambda: self._in_time(remember))
            return True
        again = await (self._scaffolded(request, said.calls) if self._makes_calls else self._ask(request))
        self._waste(request, "asked again, to restore its memory", again.usage)
        self._writer.note_settled(request.episode, request.seat)
        return again.text == said.text

    def note_status(self, status: str, text: str) -> None:
        """Hear what the game made of a reply, and warn early of a player that is set up wrongly."""
        kind = faults.reply_kind(status, text)
        self._replies[kind] += 1
        if status == "cut_off" and self._limit:
            self.warn_once("cut off", "a reply was cut off by the token limit; raise its max_tokens")
        if kind == "json":
            self.warn_once(kind, f"a reply was JSON, and no move; {faults.FOR_JSON}")
        is_telling = status != "ok" and self._replies.total() >= FEWEST_REPLIES
        ailment = faults.ailment(self._replies) if is_telling else None
        if ailment:
            self.warn_once("ailment", ailment)

    def finished(self, record: Record, alias: str) -> None:
        if self._prompt_counts:
            self._prompt_counts.forget(record.id)
        if self.is_model and record.terms.is_private:
            record = record.model_copy(update={"id": alias})
        try:
            (self._agent or self.connection).finished(record, record.result or "")
        except Exception as error:  # a plugin's fault must not cancel the other calls in flight
            self.warn_once("finished", f"its back end's finished() raised {safe_message(repr(error))}")

    async def close(self) -> None:
        """Close the connection. A fault in that costs nothing that was played."""
        try:
            await self.connection.close()
        except Exception as error:
            self.warn_once("close", f"its back end's close() raised {safe_message(repr(error))}")

    def warn_once(self, kind: str, warning: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning("%s: %s", self.name, warning)

    @property
    def _stored(self) -> StoredPlayer:
        return self._writer.manifest.players[self.name]

    async def _ask(self, request: Request) -> Said:
        paid_for = self._writer.reclaim(request, self._limit) if self._limit else None
        if paid_for:
            return paid_for
        if not self.is_limited:
            return await self.channel.call(partial(self._attempt, request, None))
        least_cap = 0.0
        while True:
            await self._budget.turn_of(request.episode)
            try:
                return await self.channel.call(partial(self._attempt, request, least_cap))
            except CapTooLow as again:
                least_cap = again.least

    async def _scaffolded(self, request: Request, before: Sequence[AgentCall] = ()) -> Said:
        """An agent's move, with its calls. Any that it made `before` a stop, and makes again, is not paid for twice."""
        calls: list[AgentCall] = []
        used: list[Usage] = []

        async def ask(messages: list[Message]) -> Reply:
            number, sent = len(calls), tuple(redacted(messages, self._redact))
            if number < len(before) and before[number].messages == sent:
                calls.append(before[number])
                return _as_reply(calls[-1])
            # The first has the move's own seed, so that a reworded prompt is paired with the original.
            seed = seed_of(request.seed, number) if number else request.seed
            said = await self._ask(replace(request, messages=messages, seed=seed, parse=str, reasoning=()))
            calls.append(AgentCall(messages=sent, reply=said.text, reasoning=said.reasoning, cut_off=said.cut_off))
            used.append(said.usage or Usage())
            self._writer.note_spent(request.episode, request.seat, self.name, _most_spent(used))
            return _as_reply(calls[-1])

        assert self._agent is not None
        try:
            named, timeout = self._as_named(request), self._options.timeout
            reply = await _with_calls(self._agent.reply, named, ask, self._budget, timeout)
        except BaseException as error:
            self._waste(request, f"its move was not finished: {error}", _summed(used))
            self._writer.note_settled(request.episode, request.seat)
            if isinstance(error, ProviderError) and not isinstance(error, PlayerFault):
                raise PlayerFault(self.name, f"{self.name}: {error}", error) from None
            raise
        return self._recorded(reply, _summed(used)).model_copy(update={"calls": tuple(calls)})

    async def _attempt(self, request: Request, least_cap: float | None) -> Said:
        """`least_cap` is None for a call that counts against no limit."""
        if not self.is_model:
            return await self._at_some_temperature(request)
        async with self._in_flight:
            held = 0.0
            if least_cap is not None:
                await self._budget.room(partial(self._on_wait, request))
                request = replace(request, cap=self._meter.caps.choose(least_cap))
                held = self._meter.to_set_aside(request)
            if self._budget.is_closed:
                await asyncio.Future()  # to be cancelled, once the calls in flight have ended
            self._budget.hold(held)
            try:
                return await self._at_some_temperature(request)
            finally:
                self._budget.release(held)

    def _on_wait(self, request: Request) -> None:
        # The first replies may yet tell a price, and they give a length to suggest.
        if self._replies and not self._meter.caps.are_kept and "slow" not in self._warned:
            self.warn_once("slow", self._meter.why_slow(request, self._budget.in_flight))

    async def _at_some_temperature(self, request: Request) -> Said:
        """The user's temperature; or else the game's, or none if the model refuses that."""
        if self.channel.stopped:  # it may have stopped while this call waited
            raise ProviderError(self.channel.stopped, "stop_player")
        if self._temperature is not None:
            return await self._send(replace(request, temperature=self._temperature))
        suggested = request.temperature
        if suggested is None:
            return await self._send(request)
        if not self.is_model or suggested in self._stored.refused_temperatures:
            return await self._send(replace(request, temperature=None))
        try:
            return await self._send(request)
        except ProviderError as error:
            if error.remedy != "drop_temperature":
                raise
        said = await self._send(replace(request, temperature=None))
        # Only now is it plain that the temperature was the trouble.
        refused = sorted({*self._stored.refused_temperatures, float(suggested)})
        self._writer.change_player(self.name, refused_temperatures=tuple(refused))
        self.warn_once(
            f"temperature {suggested}", f"it refuses the game's temperature of {suggested:g}, so none is sent"
        )
        return said

    async def _send(self, request: Request) -> Said:
        if self.is_model:
            self._writer.note_sent(request.episode, request.seat, self.name, self._meter.most(request))
        start, usage = time.perf_counter(), None
        try:
            reply = await self._call(request)
            usage = self._billed(reply.usage, request, start)
            if request.cap:
                self._meter.caps.check_reply(request.cap, reply)
            return self._sound(request, self._recorded(reply, usage), usage)
        except CapTooLow as cut:
            self._waste(request, str(cut), usage)
            raise
        except ProviderError as error:
            has_replied = usage is not None
            if error.usage and not has_replied:
                usage = self._billed(error.usage, request, start)
            self._waste(request, str(error), usage, error.cut if isinstance(error, ServersLimit) else None)
            if request.cap and not has_replied:
                self._meter.caps.check_fault(request.cap, error)
            raise

    async def _call(self, request: Request) -> Reply:
        try:
            reply = await self._in_time(partial(self.connection.reply, self._as_named(request)))
        except NoEnding as fault:
            move = request.episode, request.seat, request.move
            self._without_ending[move] += 1
            self._never_names_endings |= self._without_ending[move] >= min(TRIES_FOR_AN_ENDING, self._options.attempts)
            if self._stored.names_endings or not self._never_names_endings:
                raise
            del self._without_ending[move]
            return fault.reply
        if not isinstance(reply, Reply):
            raise ProviderError(f"its back end returned a {type(reply).__name__}, not a Reply", "stop_player")
        if self.is_model and not self._stored.names_endings:
            self._writer.change_player(self.name, names_endings=True)
        return reply

    def _as_named(self, request: Request) -> Request:
        """An episode's id tells its partner's kind, which a private seed must keep from the player."""
        return replace(request, episode=request.alias) if request.is_private and self.is_model else request

    async def _in_time(self, call: Callable[[], Awaitable[T]]) -> T:
        # In either case the model may have gone on writing, which is billed.
        unknown = Usage() if self.is_model else None
        try:
            return await self._patience.within(self._options.timeout, call)
        except TimeoutError:
            raise ProviderError(f"no reply within the timeout of {self._options.timeout} s", usage=unknown) from None
        except ProviderError:
            raise
        except Exception as error:
            cause = f"its back end raised {type(error).__name__}: {error}"
            raise ProviderError(cause, "stop_player", usage=unknown) from None

    def _billed(self, used: Usage | None, request: Request, start: float) -> Usage:
        """Complete a call's usage, and count it against the budget."""
        model = printable(self._redact(used.model)) if used and used.model else None
        usage = self._meter.billed(used, request, time.perf_counter() - start, model)
        self._budget.count(usage)
        if self.is_limited and usage.cost is None and usage.presumed is None:
            self.channel.stop("a call's cost is unknown, so --max-cost cannot hold; give it price_in and price_out")
        return usage

    def _waste(self, request: Request, reason: str, usage: Usage | None, cut: CutReply | None = None) -> None:
        """End a call that gives no move."""
        if usage and (usage.day or was_billed(usage)):
            wasted = Wasted(episode=request.episode, player=self.name, reason=reason, usage=usage, cut=cut)
            self._writer.note_waste(wasted)
        self._writer.note_ended(request.episode, request.seat)

    def _recorded(self, reply: Reply, usage: Usage) -> Said:
        reasoning = reply.reasoning and self._redact(reply.reasoning)
        notes = redacted(reply.notes, self._redact)
        return Said(text=self._redact(reply.text), reasoning=reasoning, notes=notes, cut_off=reply.cut_off, usage=usage)

    def _sound(self, request: Request, said: Said, usage: Usage) -> Said:
        """The reply to play. Raises if it is from another model, or if a server has cut it or its prompt."""
        self._require_same_model(usage.model)
        if self._prompt_counts and self._prompt_counts.was_shortened(request, usage.input_tokens):
            raise ServersLimit(f"the server shortened a prompt to {usage.input_tokens:,} tokens; enlarge its context")
        # An agent's limits are all its author's own.
        if not said.cut_off or token_limits.is_at_chosen_limit(said, self._options) or not self._makes_calls:
            return said
        if token_limits.is_at_own_maximum(said, self._model):
            # Sent back as the seat's own words, so long a text would leave no room for its next try.
            return said.model_copy(update={"text": "", "reasoning": f"{said.reasoning}\n{said.text}".strip()})
        cut = CutReply(seat=request.seat, messages=digest(request.messages), text=said.text, reasoning=said.reasoning)
        raise ServersLimit(token_limits.why_cut(said, self._options), cut)

    def _require_same_model(self, model: str | None) -> None:
        known = self._stored.models if model else ()
        if model and model not in known:
            if faults.is_another_model(model, known) and not self._options.any_model:
                raise ProviderError(
                    f"{model} answered, but its replies here are from {', '.join(known)}. Give this model "
                    "another name= or --out; or add any_model=true to count both as one player",
                    "stop_player",
                )
            self._writer.change_player(self.name, models=(*known, model))


async def _with_calls(
    think: Callable[[Request], Awaitable[Reply]],
    request: Request,
    ask: Callable[[list[Message]], Awaitable[Reply]],
    budget: Budget,
    seconds: float | None,
) -> Reply:
    """What an agent replies, when its `request.call` is answered by `ask`, one call at a time.

    A call's fault ends the move without reaching the agent, which might else play on and be scored for it.
    """
    loop, wishes, over = asyncio.get_running_loop(), asyncio.Queue[Wish | None](), Future[Reply]()

    def call(messages: Sequence[Message]) -> Reply:
        answer = Future[Reply]()
        loop.call_soon_threadsafe(wishes.put_nowait, (_checked_messages(messages), answer))
        wait([answer, over], return_when=FIRST_COMPLETED)
        return (answer if answer.done() else over).result()

    thinking = asyncio.ensure_future(think(replace(request, call=call)))
    thinking.add_done_callback(lambda _: wishes.put_nowait(None))
    try:
        while wish := await _next_wish(wishes, budget, seconds):
            messages, answer = wish
            answer.set_result(await ask(messages))
        return thinking.result()
    finally:
        thinking.cancel()
        over.set_exception(AgentError("the move has ended"))


async def _next_wish(wishes: asyncio.Queue[Wish | None], budget: Budget, seconds: float | None) -> Wish | None:
    """Meanwhile the agent counts as a call in flight, so that Ctrl-C waits for a move whose calls are paid for."""
    budget.hold(0)
    try:
        async with asyncio.timeout(seconds):
            return await wishes.get()
    except TimeoutError:
        raise AgentError(f"it neither replied nor called its model within the timeout of {seconds} s") from None
    finally:
        budget.release(0)


def _checked_messages(messages: Sequence[Message]) -> list[Message]:
    is_sound = all(
        each["role"] in ("system", "user", "assistant") and type(each["content"]) is str for each in messages
    )
    if not (is_sound and messages and messages[-1]["role"] == "user"):
        raise ValueError(
            "request.call takes messages with a role and text as their content, of which the last is the user's"
        )
    return [{"role": each["role"], "content": encodable(each["content"])} for each in messages]


def _as_reply(call: AgentCall) -> Reply:
    return Reply(text=call.reply, reasoning=call.reasoning, cut_off=call.cut_off)


def _most_spent(used: Sequence[Usage]) -> float:
    """With each call of unknown cost at its most."""
    return sum(each.cost or each.presumed or 0 for each in used)


def _summed(used: Sequence[Usage]) -> Usage:
    """A move's, from its calls'. A count is unknown if any call's is."""
    if not used:
        return Usage(input_tokens=0, output_tokens=0, cost=0)
    counts = {name: [getattr(each, name) for each in used] for name in (*TOKEN_COUNTS, "cost", "seconds")}
    sums = {name: None if None in own else sum(own) for name, own in counts.items()}
    presumed = _most_spent(used) if sums["cost"] is None else 0
    return used[-1].model_copy(update=sums | {"presumed": presumed or None})
