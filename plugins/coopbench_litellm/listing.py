"""What litellm's list says of a model: its prices, and its own limit."""

import re
from dataclasses import dataclass
from typing import Any, Self

import litellm

from coopbench import Usage

MILLION = 1e6
LONGEST_ANSWER = 32_768
"""For many models that reason, the list has the limit of the answer alone, which is no more than this."""
_PRICE = re.compile(
    r"(?P<kind>input_cost_per_token|cache_creation_input_token_cost|output_cost_per_(?:reasoning_)?token)"
    r"(?:_above_\d+k_tokens)?(?:_(?P<tier>[a-z]+))?"
)


@dataclass(frozen=True)
class Listing:
    """One model's entry, which is empty if it has none."""

    name: str
    entry: dict[str, Any]

    @classmethod
    def of(cls, model: str) -> Self:
        """For `PROVIDER/MODEL`. The list leaves out the prefix of the largest providers."""
        for name in model, model.partition("/")[2]:
            if name in litellm.model_cost:
                return cls(name, litellm.model_cost[name])
        return cls(model, {})

    @property
    def longest_reply(self) -> int | None:
        """In tokens, reasoning included."""
        longest = self.entry.get("max_output_tokens")
        if not isinstance(longest, int) or longest <= 0:
            return None
        may_omit_reasoning = self.entry.get("supports_reasoning") and "claude" not in self.name
        return None if may_omit_reasoning and longest <= LONGEST_ANSWER else longest

    def price(self, tier: str) -> tuple[float, float] | None:
        """For a million input and output tokens of a short conversation."""
        rates, (service, factor) = self._rates(), self._terms(tier)
        kinds = "input_cost_per_token", "output_cost_per_token"
        given, written = (rates.get(f"{kind}_{service}", rates.get(kind)) for kind in kinds)
        return None if given is None or written is None else (given * factor * MILLION, written * factor * MILLION)

    def highest_price(self, tiers: set[str]) -> tuple[float, float] | None:
        """The same at any length and for any kind of token, in the standard tier or one of these."""
        services, factors = zip(*map(self._terms, {"", *tiers}), strict=True)
        given: list[float] = []
        written: list[float] = []
        for rates in self.entry, *self.entry.get("tiered_pricing", ()):
            for name, rate in rates.items():
                found = _PRICE.fullmatch(name)
                if found and found["tier"] in services:
                    (written if name.startswith("output") else given).append(rate * max(factors) * MILLION)
        return (max(given), max(written)) if given and written else None

    def cache_rates(self) -> tuple[float, float]:
        """What reading from a cache and writing to one cost, as multiples of the input's price."""
        rates = self._rates()
        price = rates.get("input_cost_per_token")
        if not price:
            return 1, 1
        read, write = rates.get("cache_read_input_token_cost"), rates.get("cache_creation_input_token_cost")
        return (read or price) / price, (write or price) / price

    def cost(self, used: Usage, tier: str) -> float | None:
        """By litellm's own arithmetic, which knows each provider's prices by tier, length and kind of token."""
        given, written = used.input_tokens or 0, used.output_tokens or 0
        reasoning = min(used.reasoning_tokens or 0, written)
        counts = litellm.Usage(
            prompt_tokens=given,
            completion_tokens=written,
            total_tokens=given + written,
            completion_tokens_details={"reasoning_tokens": reasoning, "text_tokens": written - reasoning},
            cache_read_input_tokens=used.cached_tokens or 0,
            cache_creation_input_tokens=used.cache_write_tokens or 0,
        )
        service, factor = self._terms(tier)
        try:
            provider = self.entry["litellm_provider"]
            parts = litellm.cost_per_token(
                self.name, custom_llm_provider=provider, usage_object=counts, service_tier=service
            )
        except Exception:  # it raises a bare one for an entry that it cannot use, and the plain price then serves
            return None
        return factor * float(sum(parts)) or None

    def _terms(self, tier: str) -> tuple[str | None, float]:
        """Of the words in a `Usage.tier`: the one that has prices of its own, and what the others multiply those by."""
        factors, service, factor = self.entry.get("provider_specific_entry") or {}, None, 1.0
        for word in tier.lower().split():
            name = "priority" if word == "fast" else word  # OpenAI has renamed it
            if word in factors:
                factor *= factors[word]
            elif f"output_cost_per_token_{name}" in self._rates():
                service = name
        return service, factor

    def _rates(self) -> dict[str, Any]:
        """Where prices go by length, those of the shortest conversations."""
        shortest: dict[str, Any] = next(iter(self.entry.get("tiered_pricing", ())), {})
        return self.entry | shortest
