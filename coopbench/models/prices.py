"""What a player's tokens cost, what each of its calls has cost, and the most that the next one can."""

import math
import time
from dataclasses import dataclass

from ..contracts.player import Options, Player, Request
from ..format.record import Usage
from ..text import printable
from .token_limits import Caps, Lengths

MILLION = 1e6

LONGEST_REPLY = 128_000
"""Tokens, for a model whose own maximum is unknown. Few can write more, and one that does raises it."""
TEMPLATE_TOKENS = 1000
"""For a server's own system prompt, and its marks around the messages."""


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens of each kind. `listing` knows the back end's finer prices, if those apply."""

    input: float
    output: float
    cached: float
    cache_write: float
    listing: Player | None = None

    @classmethod
    def of(cls, options: Options, connection: Player | None) -> "Prices | None":
        """The user's prices, or else the back end's, if either is known."""
        price, listing = connection.price if connection else None, connection
        if options.price_in is not None and options.price_out is not None:
            price, listing = (options.price_in, options.price_out), None
        if price is None:
            return None
        read, write = connection.cache_rates if connection else (1, 1)
        if options.price_cached is None:
            return cls(*price, price[0] * read, price[0] * write, listing)
        return cls(*price, options.price_cached, price[0] * write, listing)

    @property
    def is_free(self) -> bool:
        return self.input == self.output == 0

    def cost(self, used: Usage) -> float | None:
        if self.is_free:
            return 0.0
        if used.input_tokens is None or used.output_tokens is None:
            return None
        cached, written = used.cached_tokens or 0, used.cache_write_tokens or 0
        if self.listing and (listed := self.listing.cost(used)) is not None:
            beyond_the_list = self.cached - self.input * self.listing.cache_rates[0]  # 0 without price_cached
            return max(0.0, listed + cached * beyond_the_list / MILLION)
        fresh = max(0, used.input_tokens - cached - written)
        given = fresh * self.input + cached * self.cached + written * self.cache_write
        return (given + used.output_tokens * self.output) / MILLION

    def most(self, input_tokens: float, output_tokens: float) -> float:
        """The most that so many tokens can cost."""
        highest = self.listing.highest_price if self.listing else None
        given, written = highest or (max(self.input, self.cache_write), self.output)
        return (input_tokens * given + output_tokens * written) / MILLION


def longest_reply(options: Options, model: Player | None) -> int:
    """The most tokens that a player can write in one reply."""
    own = model and (model.longest_reply or model.context)
    return options.chosen_limit() or own or LONGEST_REPLY


class Meter:
    """Prices one player's calls. `model` may learn its own prices as it goes, so they are read each time."""

    def __init__(self, options: Options, model: Player, lengths: Lengths) -> None:
        self._options, self._model, self._lengths = options, model, lengths
        self.caps = Caps(model, longest_reply(options, model), lengths)
        self._has_been_billed = False
        self._implied: Prices | None = None
        """What its bills show that its prices cannot be above, for when they are unknown."""

    @property
    def is_free(self) -> bool:
        prices = Prices.of(self._options, self._model)
        return prices is not None and prices.is_free

    def most(self, request: Request, doubting: bool = False) -> float:
        """The most that a call can cost, which is infinite if nothing bounds it. `doubting` ignores `max_tokens`."""
        prices = Prices.of(self._options, self._model) or self._implied
        if prices is None:
            return math.inf
        written = longest_reply(self._options, self._model)
        if self._lengths.longest > written or doubting:  # as where max_tokens leaves out the reasoning
            written = max(written, self._lengths.longest, self._model.longest_reply or LONGEST_REPLY)
        elif request.cap and self.caps.are_kept:
            written = request.cap
        # No token is shorter than a byte.
        given = TEMPLATE_TOKENS + sum(len(message["content"].encode()) for message in request.messages)
        if self._model.sends_reasoning:
            given += sum(len(thought.encode()) for thought in request.reasoning)
        return prices.most(given, written)

    def to_set_aside(self, request: Request) -> float:
        """The same; but more until a bill has shown that the server counts its tokens, and keeps to `max_tokens`."""
        return self.most(request) if self._has_been_billed else 2 * self.most(request, doubting=True)

    def billed(self, used: Usage | None, request: Request, seconds: float, model: str | None) -> Usage:
        """A call's usage as it is recorded: with its cost, or else the most that this can be."""
        day = time.strftime("%Y-%m-%d", time.gmtime()) if used else None  # a person's reply is not dated
        used = used or Usage()
        cost, prices = used.cost, Prices.of(self._options, self._model)
        if prices and (cost is None or self._options.price_in is not None):
            cost = prices.cost(used)
        self._learn(used, cost)
        most = self.most(request) if cost is None else math.inf
        completed = {
            "cost": cost,
            "presumed": most if most < math.inf else None,
            "tier": used.tier and printable(used.tier),
            "seconds": round(seconds, 3),
            "temperature": request.temperature,
            "model": model,
            "day": day,
        }
        return used.model_copy(update=completed)

    def why_slow(self, request: Request, in_flight: int) -> str:
        """Why its calls wait for the budget, and what would speed them up."""
        most = self.most(request)
        if most == math.inf:
            return (
                "nothing bounds the cost of its calls, so --max-cost lets out one at a time. "
                "To go faster, give it price_in, price_out and max_tokens"
            )
        room = f"each call reserves the ${most:,.4f} that it could cost, so --max-cost allows {in_flight} at a time"
        if self._options.chosen_limit():
            return f"{room}. To go faster, raise --max-cost"
        return (
            f"the server is not known to obey a token limit, and {room}. To go faster, raise --max-cost, "
            f"or set max_tokens (its longest reply so far has {self._lengths.longest:,} tokens)"
        )

    def _learn(self, used: Usage, cost: float | None) -> None:
        self._lengths.add(used.output_tokens)
        self._has_been_billed |= cost is not None
        if cost and used.input_tokens and used.output_tokens:
            given, written = MILLION * cost / used.input_tokens, MILLION * cost / used.output_tokens
            if self._implied:
                given, written = min(given, self._implied.input), min(written, self._implied.output)
            self._implied = Prices(given, written, given, given)
