"""One player's calls, with their temperature, time-out and cost."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from ..contracts.player import Player, Reply, Request
from ..errors import log
from ..format.record import Record, Usage
from ..plan.players import PlannedPlayer
from ..providers.faults import ProviderError
from ..text import safe_message
from .ledger import Ledger
from .limits import Budget
from .retry import Channel

FREE = (0, 0)


class PlayerCalls:
    """Every call to one model or person goes through here. `in_flight` and `budget` are the whole run's."""

    def __init__(
        self,
        player: PlannedPlayer,
        connection: Player,
        ledger: Ledger,
        concurrency: int,
        in_flight: AbstractAsyncContextManager[object],
        budget: Budget | None,
    ) -> None:
        self.name, self.connection = player.identity.name, connection
        self._options, self._ledger = player.options, ledger
        self._channel = Channel(self.name, player.options.attempts, player.options.concurrency or concurrency)
        self._in_flight = in_flight if player.identity.kind == "model" else nullcontext()
        self._price = player.price or connection.price
        self._budget = None if self._price == FREE else budget
        self._refuses_temperature = player.identity.kind == "human" or ledger.refuses_temperature(self.name)
        self._told_of_cut_off = False

    @property
    def stopped(self) -> str | None:
        """Why the player makes no more calls, if it has stopped."""
        return self._channel.stopped

    async def reply(self, request: Request) -> Reply:
        """The player's reply with its usage, after any retries. Raises `ProviderError` if there is to be none."""
        reply = await self._channel.call(lambda: self._attempt(request))
        if reply.cut_off and not self._told_of_cut_off:
            self._told_of_cut_off = True
            log.warning("%s: a reply was cut off by the token limit; raise its max_tokens", self.name)
        return reply

    def finished(self, record: Record, verdict: str) -> None:
        """Tell the player that one of its episodes has ended."""
        try:
            self.connection.finished(record, verdict)
        except Exception as error:  # a plugin's fault must not cancel the other calls in flight
            log.warning("%s: finished() raised %s", self.name, safe_message(repr(error)))

    async def _attempt(self, request: Request) -> Reply:
        permit = self._budget.permit(self.name) if self._budget else nullcontext()
        async with permit, self._in_flight:
            if self.stopped:  # it may have stopped while this call waited
                raise ProviderError(self.stopped, "stop_player")
            if self._options.temperature is not None:
                return await self._send(replace(request, temperature=self._options.temperature))
            if request.temperature is not None and not self._refuses_temperature:
                try:
                    return await self._send(request)
                except ProviderError as error:
                    if error.remedy != "drop_temperature":
                        raise
                    self._drop_temperature()
            return await self._send(replace(request, temperature=None))

    def _drop_temperature(self) -> None:
        if not self._refuses_temperature:
            self._refuses_temperature = True
            self._ledger.note_refusal(self.name)
            log.warning("%s refuses the game's temperature, so none is sent from now on", self.name)

    async def _send(self, request: Request) -> Reply:
        start = time.perf_counter()
        try:
            async with asyncio.timeout(self._options.timeout):
                reply = await self.connection.reply(request)
        except TimeoutError:
            raise ProviderError(f"no reply within the timeout of {self._options.timeout} s") from None
        except ProviderError:
            raise
        except Exception as error:
            raise ProviderError(f"{type(error).__name__}: {error}", "stop_player") from None
        used = reply.usage or Usage()
        usage = Usage(
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            reasoning_tokens=used.reasoning_tokens,
            cost=self._cost(used),
            seconds=round(time.perf_counter() - start, 3),
            temperature=request.temperature,
            model=used.model,
            day=time.strftime("%Y-%m-%d", time.gmtime()) if reply.usage else None,  # a person's reply is not dated
        )
        if self._budget:
            self._budget.charge(self.name, usage.cost or 0)
            if usage.cost is None:
                self._channel.stop("it reports no usage, so --max-cost cannot hold")
        return Reply(text=reply.text, reasoning=reply.reasoning, cut_off=reply.cut_off, usage=usage)

    def _cost(self, used: Usage) -> float | None:
        if used.cost is not None and self._options.price_in is None:
            return used.cost
        if self._price == FREE:
            return 0.0
        if self._price is None or used.input_tokens is None or used.output_tokens is None:
            return None
        return (used.input_tokens * self._price[0] + used.output_tokens * self._price[1]) / 1e6
