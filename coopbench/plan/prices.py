"""What a player's tokens cost."""

from dataclasses import dataclass

from ..contracts.player import Options, Player
from ..format.record import Usage

MILLION = 1e6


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
        """Whether no call can cost anything."""
        return self.input == self.output == 0

    def cost(self, used: Usage) -> float | None:
        """What a call cost, if its tokens are known."""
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
