"""The token limit that we send with a player's calls under `--max-cost`, so that the most that one can cost is small.

A reply that such a cap cuts off is asked for again with a higher one, and is never a lost try. The budget relies on a
cap only once the server is known to keep to it, since some ignore it and some leave the reasoning out.
"""

import math
import re
from bisect import insort
from dataclasses import dataclass, field

from ..contracts.player import Player, Reply
from ..providers.completions import ends_at, reaches, written_tokens
from ..providers.faults import ProviderError

FIRST_CAP = 8192
"""Tokens. It is the lowest cap until `FEW_REPLIES` have shown how long the model writes."""
FEW_REPLIES = 32
SMALLEST_CAP = 256
GROWTH = 4
FIRST_PROBE = 16
"""A call with so low a cap shows cheaply whether the server keeps to it."""
MOST_PROBES = 2
_ABOUT_LENGTH = re.compile("token|context|length", re.I)


class CapTooLow(Exception):
    """A call is to be made again, with a cap of at least so many tokens. Infinity is no cap."""

    def __init__(self, least: float) -> None:
        super().__init__("the reply reached the cap that --max-cost had set, and was asked for again")
        self.least = least


@dataclass
class Lengths:
    """How much a player has written in each of its calls, in tokens."""

    in_order: list[int] = field(default_factory=list)
    lost: int = 0
    """The calls whose length is unknown."""

    @property
    def longest(self) -> int:
        """0 before the first."""
        return self.in_order[-1] if self.in_order else 0

    def add(self, written: int | None) -> None:
        """Count one call."""
        if written is None:
            self.lost += 1
        else:
            insort(self.in_order, written)


class Caps:
    """Chooses one player's caps. `ceiling` is the most that it can write without one."""

    def __init__(self, model: Player, ceiling: int, lengths: Lengths) -> None:
        self._model, self._ceiling, self._lengths = model, ceiling, lengths
        self.are_kept = model.keeps_to_cap
        """Whether the server is known to keep to them."""
        self._was_passed = False
        self._probes_left, self._probe = MOST_PROBES, FIRST_PROBE
        self._is_probing = False

    def choose(self, least: float) -> int | None:
        """That of a call which sets out now. Then give `check_reply` or `check_fault` what came of it."""
        lowest = self._model.lowest_cap
        is_in_vain = self._was_passed or not (self.are_kept or self._probes_left > 0)
        if lowest is None or self._ceiling <= FIRST_CAP or is_in_vain:
            return None
        if not (self.are_kept or self._is_probing or least) and lowest <= FIRST_PROBE:
            self._is_probing = True
            return max(lowest, self._probe)
        cap = max(lowest, least, self._usual())
        return int(cap) if cap < self._ceiling else None

    def check_reply(self, cap: int, reply: Reply) -> None:
        """Raise `CapTooLow` for one that has reached its cap, even if the server calls it whole."""
        written = written_tokens(reply)
        self._end_probe(cap, next_probe=written // 2)
        if not (reply.usage and reply.usage.output_tokens is not None):
            if reply.cut_off or reaches(written, cap):
                raise CapTooLow(math.inf)
        elif ends_at(written, cap):
            if reply.cut_off and not self._was_passed:
                self.are_kept = True
            raise CapTooLow(GROWTH * cap)
        elif written > cap:
            self.are_kept, self._was_passed = False, True

    def check_fault(self, cap: int, fault: ProviderError) -> None:
        """Raise `CapTooLow` for one that the cap may have caused."""
        is_refusal = fault.remedy in ("refused", "stop_episode", "stop_player") and fault.usage is None
        if is_refusal and _ABOUT_LENGTH.search(str(fault)):
            self._end_probe(cap, next_probe=self._probe)
            raise CapTooLow(math.inf)
        self._is_probing &= cap > FIRST_PROBE
        if fault.usage and fault.usage.output_tokens and ends_at(fault.usage.output_tokens, cap):
            raise CapTooLow(GROWTH * cap)

    def _end_probe(self, cap: int, next_probe: int) -> None:
        if cap <= FIRST_PROBE:
            self._is_probing, self._probe = False, min(FIRST_PROBE, next_probe)
            self._probes_left -= 1

    def _usual(self) -> float:
        """A cut reply is paid for twice, and a lost call counts as its cap. So the more are lost, the lower it is."""
        known, lost = self._lengths.in_order, self._lengths.lost
        if len(known) < FEW_REPLIES:
            return max(FIRST_CAP, 2 * self._lengths.longest)
        passed_over = min(lost, len(known) // 100)
        margin = 1.1 + 1 / (1 + lost)
        return max(SMALLEST_CAP, margin * known[-1 - passed_over])
