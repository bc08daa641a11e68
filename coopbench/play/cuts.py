"""Whose limit cut a reply or a prompt. Only the user's own, and the model's own maximum, count against a player."""

from functools import lru_cache
from typing import NamedTuple

from ..contracts.player import Options, Player, Request
from ..format.journal import Said
from ..providers.completions import ends_at, reaches, written_tokens

MORE_WORDS = 16
"""With so many more words a prompt has more tokens, even where other parts of it have changed."""
SMALLEST_CONTEXT = 128
"""No server has room for fewer tokens, so a lower count has another cause."""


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
    if used and used.input_tokens and used.output_tokens:
        where = f" at {used.output_tokens:,} tokens ({used.input_tokens + used.output_tokens:,} with its prompt)"
    else:
        where = ""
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
        """Let go of an episode that has ended."""
        self._last.pop(episode, None)


@lru_cache(maxsize=4096)
def _words(prompt: str) -> int:
    """Each is sent again with all the later ones of its conversation."""
    return len(prompt.split())
