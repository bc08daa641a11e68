"""What a player's tokens cost."""

from dataclasses import dataclass

from ..contracts.player import Options, Player
from ..format.record import Usage

MILLION = 1e6


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens of each kind."""

    input: float
    output: float
    cached: float
    cache_write: float

    @classmethod
    def of(cls, options: Options, connection: Player | None) -> "Prices | None":
        """The user's prices, or else the back end's, if either is known."""
        listed = connection.price if connection else None
        if options.price_in is not None and options.price_out is not None:
            listed = options.price_in, options.price_out
        if listed is None:
            return None
        read, write = connection.cache_rates if connection else (1, 1)
        cached = listed[0] * read if options.price_cached is None else options.price_cached
        return cls(listed[0], listed[1], cached, listed[0] * write)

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
        fresh = max(0, used.input_tokens - cached - written)
        given = fresh * self.input + cached * self.cached + written * self.cache_write
        return (given + used.output_tokens * self.output) / MILLION

    def most(self, input_tokens: float, output_tokens: float) -> float:
        """The most that so many tokens can cost."""
        return (input_tokens * max(self.input, self.cache_write) + output_tokens * self.output) / MILLION
