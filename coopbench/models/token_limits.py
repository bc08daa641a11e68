"""Token limits: whose limit cut a reply or a prompt, and the caps that we send under `--max-cost`.

Only the user's own limit, and the model's own maximum, count against a player. A cap keeps small the most that a call
can cost. A reply that it cuts off is asked for again with a higher one, and is never a lost try. The budget relies on
a cap only once the server is known to keep to it, since some ignore it and some leave the reasoning out.
"""

import math
import re
from bisect import insort
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..contracts.player import Options, Player, Reply, Request
from ..format.journal import Said
from .completions import ends_at, reaches, written_tokens
from .faults import ProviderError

MORE_WORDS = 16
"""With so many more words a prompt has more tokens, even where other parts of it have changed."""
SMALLEST_CONTEXT = 128
"""No server has room for fewer tokens, so a lower count has another cause."""

FIRST_CAP = 8192
"""Tokens. It is the lowest cap until `FEW_REPLIES` have shown how long the model writes."""
FEW_REPLIES = 32
SMALLEST_CAP = 256
GROWTH = 4
FIRST_PROBE = 16
"""A call with so low a cap shows cheaply whether the server keeps to it."""
MOST_PROBES = 2
_ABOUT_LENGTH = re.compile("token|context|length", re.I)


def is_at_chosen_limit(said: Said, options: Options) -> bool:
    """Whether a reply is as long as the user allowed."""
    limit = options.chosen_limit()
    return limit is not None and reaches(written_tokens(said), limit)


def is_at_own_maximum(said: Said, model: Player) -> bool:
    """Whether no server could have let the model write more."""
    if not said.usage or said.usage.output_tokens is None:
        return False
    written, given = said.usage.output_tokens, said.usage.input_tokens or 0
    # A reply beyond that maximum shows that it is not the true one.
    if model.longest_reply and ends_at(written, model.longest_reply):
        return True
    return bool(model.context and reaches(given + written, model.context))


def why_cut(said: Said, options: Options) -> str:
    """The cause and the remedy, for a reply that is at neither."""
    used, limit = said.usage, options.chosen_limit()
    where = ""
    if used and used.input_tokens and used.output_tokens:
        where = f" at {used.output_tokens:,} tokens ({used.input_tokens + used.output_tokens:,} with its prompt)"
    remedy = "lower max_tokens to fit" if limit else "set max_tokens, to score it under a limit of your own"
    return f"the server cut a reply off{where}; raise its limit on replies or its context, or {remedy}"


class _Count(NamedTuple):
    words: int
    replies: int
    tokens: int


class PromptCounts:
    """Tells from one player's input tokens that its server has dropped a part of a prompt.

    A prompt has at least a token for each word, and a longer one has more. A count that breaks either rule is a
    context's size, unless the server makes its counts up or leaves out what it has cached.
    """

    def __init__(self) -> None:
        self._last: dict[str, dict[int, _Count]] = {}
        """By episode and seat, the count that the next is compared with."""
        self._highest = 0
        self._has_varied = self._has_overcounted = False

    def was_shortened(self, request: Request, tokens: int | None) -> bool:
        """Take note of a call, and say whether the model had less than its whole prompt."""
        if tokens is None or tokens < SMALLEST_CONTEXT:
            return False
        self._has_varied |= self._highest not in (0, tokens)
        self._highest = max(self._highest, tokens)
        # Replies are left out, since a template may drop parts of them, and a run of marks may be one token.
        prompts = [message["content"] for message in request.messages if message["role"] != "assistant"]
        now = _Count(sum(map(_words, prompts)), len(request.messages) - len(prompts), tokens)
        if not self._has_varied:
            self._has_overcounted |= tokens > sum(map(len, prompts)) / 3
        seats = self._last.setdefault(request.episode, {})
        before = seats.get(request.seat)
        if before is None or before.replies > now.replies:  # a failed try is not sent with the next turn
            before = now
        has_grown = now.words >= before.words + MORE_WORDS
        if tokens >= now.words and (tokens > before.tokens or not has_grown):
            seats[request.seat] = now if has_grown else before
            return False
        is_made_up = self._has_overcounted and not self._has_varied
        # A conversation may lose whole messages. But a lone prompt is cut to fit, and so fills the context.
        is_lone = now.replies < max(1, request.move)
        omits_cached = is_lone and tokens < 0.9 * self._highest
        return not (is_made_up or omits_cached)

    def forget(self, episode: str) -> None:
        self._last.pop(episode, None)


@lru_cache(maxsize=4096)
def _words(prompt: str) -> int:
    """Each is sent again with all the later ones of its conversation."""
    return len(prompt.split())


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
