"""One player's calls, with their temperature, time-out and cost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from ..contracts.errors import ProviderError, UsageError
from ..contracts.player import Options, Player, Reply, Request
from ..contracts.record import Record, Usage
from .limits import Budget
from .retry import Channel, log


class Caller:
    def __init__(
        self,
        channel: Channel,
        player: Player,
        options: Options,
        in_flight: AbstractAsyncContextManager[object],
        budget: Budget | None,
        refuses_temperature: bool,
        on_refusal: Callable[[str], None],
    ) -> None:
        self.channel, self.player = channel, player
        self._options, self._in_flight = options, in_flight
        self._price = price_of(player, options)
        self._budget = None if self._price == (0, 0) else budget
        self._refuses_temperature, self._on_refusal = refuses_temperature, on_refusal
        self._told_of_cut_off = False

    async def reply(self, request: Request) -> Reply:
        reply = await self.channel.call(lambda: self._attempt(request))
        if reply.cut_off and not self._told_of_cut_off:
            self._told_of_cut_off = True
            log.warning("%s: a reply was cut off by the token limit; raise its max_tokens", self.channel.name)
        return reply

    def finished(self, record: Record, verdict: str) -> None:
        try:
            self.player.finished(record, verdict)
        except Exception as error:  # a plugin's fault must not cancel the other calls in flight
            log.warning("%s: finished() raised %s", self.channel.name, ProviderError(repr(error)))

    async def _attempt(self, request: Request) -> Reply:
        async with self._budget.permit(self.channel.name) if self._budget else nullcontext(), self._in_flight:
            if self.channel.stopped:
                raise ProviderError(self.channel.stopped, "stop_player")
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
            self._on_refusal(self.channel.name)
            log.warning("%s refuses the game's temperature, so none is sent from now on", self.channel.name)

    async def _send(self, request: Request) -> Reply:
        start = time.perf_counter()
        try:
            async with asyncio.timeout(self._options.timeout):
                reply = await self.player.reply(request)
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
            self._budget.charge(self.channel.name, usage.cost or 0)
            if usage.cost is None:
                self.channel.stopped = f"{self.channel.name} stopped: it reports no usage, so --max-cost cannot hold"
        return Reply(text=reply.text, reasoning=reply.reasoning, cut_off=reply.cut_off, usage=usage)

    def _cost(self, used: Usage) -> float | None:
        if used.cost is not None and self._options.price_in is None:
            return used.cost
        if self._price == (0, 0):
            return 0.0
        if self._price is None or used.input_tokens is None or used.output_tokens is None:
            return None
        return (used.input_tokens * self._price[0] + used.output_tokens * self._price[1]) / 1e6


def price_of(player: Player, options: Options) -> tuple[float, float] | None:
    if options.price_in is not None and options.price_out is not None:
        return options.price_in, options.price_out
    return player.price


def require_price(name: str, player: Player, options: Options) -> None:
    if price_of(player, options) is None:
        raise UsageError(
            f"--max-cost needs the price of {name}; add price_in=USD,price_out=USD (a million tokens) to it"
        )
