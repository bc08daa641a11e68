"""A provider's fault, and the remedy for it."""

import json
import re
import time
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal, Self

from ..api_keys import safe_message
from ..format.record import Usage

Remedy = Literal["retry", "resend", "slow_down", "wait", "drop_temperature", "stop_episode", "refused", "stop_player"]

OVERFLOW = "the conversation overflows the model's context"
_FILTERED = "a content filter blocked the request"
_QUOTA = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance is too low|insufficient (balance|credits)"
    r"|api usage limits?|spend(ing)? (cap|limit)|budget (has been|is) exceeded"
)
_LONG_QUOTA = re.compile(r"per[ _-]?(day|week|month)|(daily|weekly|monthly) (\w+ ){0,2}(limit|quota)")
_RETRY_DELAY = re.compile(r"""retryDelay\W+(\d+(?:\.\d+)?)s""")
_NEVER_BEGUN = (409, 425, 498, 501, 503, 521, 522, 523, 525, 526, 529, 530)
"""A server or gateway that gives one of these has turned the call away, though it may be tried again."""
_STATUS_OF_KIND = {
    429: re.compile("rate_?limit|too_many_requests|resource_exhausted"),
    503: re.compile("overloaded|unavailable"),
    401: re.compile("authentication|unauthenticated|permission|invalid_api_key"),
    404: re.compile("not_found"),
    400: re.compile("invalid_(request|argument|prompt)|bad_?request|content_(filter|policy)"),
}
_TOO_LARGE = re.compile("request too large")
_LOADING = re.compile("loading model|model is (currently )?loading")
_SHARED_CACHE_FULL = re.compile("context size has been exceeded")
_OVERFLOW = re.compile(
    r"context[ _-]?(length|window|size|limit)|(prompt|input) (is )?too long|maximum (model|allowed|prompt) length"
    r"|input (length|token count).{0,30} exceeds"
)
_FILTER = re.compile(r"content[ _-]?(filter|policy|management|exists risk)|invalid_prompt|moderation|data_?inspection")
_BAD_SAMPLE = re.compile("tool_use_failed|output_parse_failed")
_BAD_KEY = re.compile("api[ _]key (not valid|invalid|expired)")
_BAD_PLAYER = re.compile(
    r"(unsupported|unknown|unrecognized)[ _](parameter|request argument|field|name)|unsupportedparams"
    r"|invalid model|not a valid model|model[ _]not[ _](found|exist)"
)
_ECHOED_TEMPERATURE = re.compile(r"""temperature\\*["']\s*:\s*[\d.]""")
_COMPLAINT = r"\b(support|unsupported|invalid|must|range|only|deprecated|between|less than|greater than|allowed)"
_TEMPERATURE = re.compile(f"temperature.{{0,60}}{_COMPLAINT}|{_COMPLAINT}.{{0,30}}temperature")

FOR_JSON = "to have its answers read from that form, give it answers=json"
_CAUSES = {
    "cut_off": "were cut off by the token limit; raise its max_tokens, or turn its reasoning down",
    "empty": "were empty; check the server's chat template and reasoning parser",
    "json": f"were JSON; {FOR_JSON}",
    "unreadable": "could not be read, or broke a rule; see some with `coopbench show`. Check any system prompt, and "
    "that it is an instruction-tuned model with the right chat template",
}


class ProviderError(Exception):
    """A fault of a model's provider or a word validator. It never enters a game and is never a score.

    `remedy` tells the runner what to do, and `retry_after` how many seconds the provider asked it to wait. Give
    `usage` if the call is billed although it failed; an empty `Usage()` says that the amount is unknown.
    Keys found in the environment are removed from the message.
    """

    def __init__(
        self, message: str, remedy: Remedy = "retry", retry_after: float | None = None, *, usage: Usage | None = None
    ) -> None:
        super().__init__(safe_message(message))
        self.remedy: Remedy = remedy
        self.retry_after = retry_after
        self.usage = usage

    @classmethod
    def from_http(cls, status: int, body: str, headers: Mapping[str, str] | None = None) -> Self:
        """Choose the remedy for an HTTP error from its status, body and Retry-After header.

        Unless the call was plainly turned away, the model may have written a reply, so its cost is unknown.
        """
        cause, remedy = _diagnose(status, body.lower())
        delay = _RETRY_DELAY.search(body)
        wait = seconds_to_wait(headers or {}) or (float(delay[1]) if delay else None)
        was_begun = remedy == "retry" and status not in _NEVER_BEGUN
        usage = Usage() if was_begun or cause == _FILTERED else None
        return cls(f"{cause} (HTTP {status}): {body}", remedy, wait, usage=usage)

    @classmethod
    def from_body(cls, error: object) -> Self:
        """The same for an error that came in a body or a stream, by the status that it stands for."""
        fields = error if isinstance(error, dict) else {}
        kind = " ".join(str(fields.get(name)) for name in ("code", "status", "type")).lower()
        numbered = re.search(r"\b[45]\d\d\b", kind)
        named = (status for status, words in _STATUS_OF_KIND.items() if words.search(kind))
        return cls.from_http(int(numbered[0]) if numbered else next(named, 502), json.dumps(error))


class Lost(ProviderError):
    """The connection ended once the request had been sent, and before its reply was whole."""


def _diagnose(status: int, body: str) -> tuple[str, Remedy]:
    """Whose fault it is: the player's, one conversation's, or a passing one."""
    if status == 402 or _QUOTA.search(body):
        return "the quota is spent", "stop_player"
    if status == 429:
        if _TOO_LARGE.search(body):
            return "the conversation alone is over the limit of tokens a minute", "stop_episode"
        if _LONG_QUOTA.search(body):
            return "the quota is spent for now", "stop_player"
        return "rate limit", "slow_down"
    if status >= 500 and _LOADING.search(body):
        return "the server is loading the model", "wait"
    if status >= 500 and _SHARED_CACHE_FULL.search(body):
        return "the server's memory for conversations is full", "slow_down"
    if status == 413 or _OVERFLOW.search(body):
        return f"{OVERFLOW}; enlarge that", "stop_episode"
    if status >= 500 or status in (408, 409, 425, 498, 499) or _BAD_SAMPLE.search(body):
        return "server error", "retry"
    if _FILTER.search(body):
        return _FILTERED, "stop_episode"
    if status in (401, 403) or _BAD_KEY.search(body):
        return "the key or access was refused", "stop_player"
    if status == 407:
        return "the proxy refused access", "stop_player"
    if status in (404, 405) or status < 400:
        return "unknown model or address", "stop_player"
    if _TEMPERATURE.search(_ECHOED_TEMPERATURE.sub("", body)):
        return "the temperature was refused", "drop_temperature"
    return "the request was refused", "stop_player" if _BAD_PLAYER.search(body) else "refused"


def seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    """Retry-After is either a number of seconds or a date."""
    retry_after = headers.get("retry-after")
    if retry_after:
        with suppress(ValueError):
            return max(0.0, float(retry_after))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def ailment(replies: Counter[str]) -> str | None:
    """The likely cause, if most of a player's replies were no move. They are counted by `reply_kind`."""
    bad = sum(replies[kind] for kind in _CAUSES)
    if 2 * bad <= replies.total():
        return None
    commonest = max(_CAUSES, key=replies.__getitem__)
    return f"{bad} of its {replies.total()} replies were no move. Most of those {_CAUSES[commonest]}"


def reply_kind(status: str, text: str) -> str:
    """A move's status, but `empty` or `json` for an unreadable one that is so."""
    if status != "unreadable":
        return status
    if text.lstrip().startswith(("{", "```json")):
        return "json"
    return status if text.strip() else "empty"


def is_another_model(model: str, known: Collection[str]) -> bool:
    """Whether a model is none of those that have answered before. A gateway's prefix makes no difference."""
    return bool(known) and not any(f"/{model}".endswith(f"/{old}") or old.endswith(f"/{model}") for old in known)
