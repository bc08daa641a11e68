"""One player's calls: their temperature, time-out and cost, and the checks on what comes back."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeVar

from ..agents.player import AgentPlayer
from ..contracts.player import Message, Player, Reply, Request
from ..errors import log
from ..format.journal import Said
from ..format.record import Record, Usage, was_billed
from ..format.waste import Wasted
from ..keys import redacted, redactor, safe_message
from ..plan.players import PlannedPlayer
from ..plan.prices import Prices
from ..providers.faults import ProviderError
from . import symptoms
from .budget import Budget, Forecast
from .ledger import Ledger
from .retry import Channel

T = TypeVar("T")
SECONDS_A_DAY = 86_400


class PlayerCalls:
    """Every call to one model or person goes through here. `in_flight` and `budget` are the whole run's."""

    def __init__(
        self,
        player: PlannedPlayer,
        connection: Player,
        ledger: Ledger,
        concurrency: int,
        in_flight: AbstractAsyncContextManager[object],
        budget: Budget,
    ) -> None:
        self.name, self.connection = player.identity.name, connection
        self._options, self._ledger, self._budget = player.options, ledger, budget
        self._system: list[Message] = [{"role": "system", "content": player.system}] if player.system else []
        self.is_model = player.identity.kind == "model"
        self.channel = Channel(self.name, player.options.attempts, player.options.concurrency or concurrency)
        self.channel.has_answered = ledger.has_replied(self.name)
        self._in_flight = in_flight if self.is_model else nullcontext()
        self._temperature = player.temperature
        self._prices = Prices.of(player.options, player.connection or connection)
        self._limit = budget.limit if self.is_model and not (self._prices and self._prices.is_free) else None
        self._forecast = Forecast(self._prices, player.options.max_tokens)
        self._may_truncate = (player.connection or connection).may_truncate
        self._redact = redactor(spare_words=True)
        self._replies: Counter[str] = Counter()
        self._warned: set[str] = set()

    @property
    def stopped(self) -> str | None:
        """Why the player makes no more calls, if it has stopped."""
        return self.channel.stopped

    async def reply(self, request: Request) -> Said:
        """The player's reply with its usage, after any retries. Raises `PlayerFault` if there is to be none."""
        return await self.channel.call(lambda: self._attempt(self._with_system(request)))

    async def remind(self, request: Request, said: Said) -> bool:
        """Give an agent with memory a move that it made before a stop. False if it would now make another."""
        agent = self.connection
        if not (isinstance(agent, AgentPlayer) and agent.has_memory):
            return True
        if agent.can_remember:
            reply = Reply(**said.model_dump())
            remember = partial(agent.remember, self._with_system(request), reply)
            await self.channel.call(lambda: self._in_time(remember))
            return True
        again = await self.reply(request)
        if again.usage and was_billed(again.usage):
            reason = "asked again, to restore its memory"
            self._ledger.note_waste(Wasted(episode=request.episode, player=self.name, reason=reason, usage=again.usage))
        return again.text == said.text

    def note_status(self, status: str, text: str) -> None:
        """Hear what the game made of a reply, and warn early of a player that is set up wrongly."""
        self._replies[symptoms.reply_kind(status, text)] += 1
        if status == "cut_off":
            self.warn_once("cut off", "a reply was cut off by the token limit; raise its max_tokens")
        ailment = None if status == "ok" else symptoms.ailment(self._replies)
        if ailment:
            self.warn_once("ailment", ailment)

    def finished(self, record: Record, verdict: str) -> None:
        """Tell the player that one of its episodes has ended."""
        try:
            self.connection.finished(record, verdict)
        except Exception as error:  # a plugin's fault must not cancel the other calls in flight
            self.warn_once("finished", f"its back end's finished() raised {safe_message(repr(error))}")

    async def close(self) -> None:
        """Close the connection. A fault in that costs nothing that was played."""
        try:
            await self.connection.close()
        except Exception as error:
            self.warn_once("close", f"its back end's close() raised {safe_message(repr(error))}")

    def _with_system(self, request: Request) -> Request:
        return replace(request, messages=self._system + request.messages) if self._system else request

    def warn_once(self, kind: str, warning: str) -> None:
        """Log the first warning of each kind."""
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning("%s: %s", self.name, warning)

    async def _attempt(self, request: Request) -> Said:
        async with self._in_flight:
            if self._limit is None:
                return await self._at_some_temperature(request)
            held = await self._budget.set_aside(self._forecast, request, self._limit)
            try:
                return await self._at_some_temperature(request)
            finally:
                self._budget.release(held)

    async def _at_some_temperature(self, request: Request) -> Said:
        """The user's temperature; or else the game's, or none if the model refuses that."""
        if self.stopped:  # it may have stopped while this call waited
            raise ProviderError(self.stopped, "stop_player")
        if self._temperature is not None:
            return await self._send(replace(request, temperature=self._temperature))
        suggested = request.temperature
        if suggested is None:
            return await self._send(request)
        if not self.is_model or self._ledger.refuses_temperature(self.name, suggested):
            return await self._send(replace(request, temperature=None))
        try:
            return await self._send(request)
        except ProviderError as error:
            if error.remedy != "drop_temperature":
                raise
        said = await self._send(replace(request, temperature=None))
        # Only now is it plain that the temperature was the trouble.
        self._ledger.note_refusal(self.name, suggested)
        self.warn_once(
            f"temperature {suggested}", f"it refuses the game's temperature of {suggested:g}, so none is sent"
        )
        return said

    async def _send(self, request: Request) -> Said:
        start = time.perf_counter()
        usage = None
        try:
            reply = await self._call(request)
            usage = self._billed(reply.usage, request, start)
            self._require_sound(request, usage)
        except ProviderError as error:
            if error.usage:
                usage = self._billed(error.usage, request, start, failed=True)
            if usage:
                presumed = self._forecast.presumed(request, self._limit) if usage.cost is None else 0.0
                self._budget.spent += presumed
                self._ledger.note_waste(
                    Wasted(episode=request.episode, player=self.name, reason=str(error), usage=usage, presumed=presumed)
                )
            raise
        reasoning = reply.reasoning and self._redact(reply.reasoning)
        notes = redacted(reply.notes, self._redact)
        return Said(text=self._redact(reply.text), reasoning=reasoning, notes=notes, cut_off=reply.cut_off, usage=usage)

    async def _call(self, request: Request) -> Reply:
        reply = await self._in_time(lambda: self.connection.reply(request))
        if not isinstance(reply, Reply):
            raise ProviderError(f"its back end returned a {type(reply).__name__}, not a Reply", "stop_player")
        return reply

    async def _in_time(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(self._options.timeout):
                return await call()
        except TimeoutError:
            # The provider goes on writing, and bills it.
            usage = Usage() if self.is_model else None
            raise ProviderError(f"no reply within the timeout of {self._options.timeout} s", usage=usage) from None
        except ProviderError:
            raise
        except Exception as error:
            raise ProviderError(f"its back end raised {type(error).__name__}: {error}", "stop_player") from None

    def _billed(self, used: Usage | None, request: Request, start: float, failed: bool = False) -> Usage:
        """Count a call against the budget, and complete its usage."""
        day = _day(int(time.time() // SECONDS_A_DAY)) if used else None  # a person's reply is not dated
        used = used or Usage()
        cost = used.cost
        if self._prices and (cost is None or self._options.price_in is not None):
            cost = self._prices.cost(used)
        if cost is not None:
            self._budget.spent += cost
            self._forecast.learn(used, cost)
        elif self._limit is not None and not failed:
            self.channel.stop("it reports no usage, so --max-cost cannot hold")
        return Usage(
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            reasoning_tokens=used.reasoning_tokens,
            cached_tokens=used.cached_tokens,
            cache_write_tokens=used.cache_write_tokens,
            cost=cost,
            seconds=round(time.perf_counter() - start, 3),
            temperature=request.temperature,
            model=used.model and self._redact(used.model),
            day=day,
        )

    def _require_sound(self, request: Request, usage: Usage) -> None:
        """Raise for a reply that is from another model, or to less than the whole conversation."""
        known = self._ledger.models_of(self.name)
        if usage.model and usage.model not in known:
            if symptoms.is_another_model(usage.model, known) and not self._options.any_model:
                raise ProviderError(
                    f"{usage.model} answered, but its replies here are from {', '.join(known)}. Give this model "
                    "another name= or --out; or add any_model=true to count both as one player",
                    "stop_player",
                )
            self._ledger.note_model(self.name, usage.model)
        if self._may_truncate and request.move >= 2:
            counts = [*self._ledger.last_input_tokens(request.episode, request.seat), usage.input_tokens]
            if symptoms.was_truncated(request, counts):
                raise ProviderError(
                    f"the server dropped the start of the conversation, at about {counts[-2]} tokens; "
                    "enlarge its context",
                    "stop_episode",
                )


@lru_cache(maxsize=1)
def _day(number: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(number * SECONDS_A_DAY))
