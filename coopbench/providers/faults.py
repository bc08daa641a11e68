"""A provider's fault, and the remedy for it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal, Self

from ..text import safe_message

Remedy = Literal["retry", "slow_down", "drop_temperature", "stop_episode", "stop_player"]

_QUOTA = re.compile("insufficient_quota|billing_hard_limit|credit balance is too low")
_OVERFLOW = re.compile(r"context[ _-]?(length|window|size)|prompt is too long|maximum model length")
_FILTER = re.compile(r"content[ _-]?(filter|policy|management)|invalid_prompt|moderation")


class ProviderError(Exception):
    """A fault of a model's provider or a word validator. It never enters a game and is never a score.

    `remedy` tells the runner what to do, and `retry_after` how many seconds the provider asked it to wait.
    Keys found in the environment are removed from the message.
    """

    def __init__(self, message: str, remedy: Remedy = "retry", retry_after: float | None = None) -> None:
        super().__init__(safe_message(message))
        self.remedy: Remedy = remedy
        self.retry_after = retry_after

    @classmethod
    def from_http(cls, status: int, body: str, headers: Mapping[str, str] | None = None) -> Self:
        """Choose the remedy for an HTTP error from its status, body and Retry-After header."""
        cause, remedy = _diagnose(status, body.lower())
        return cls(f"{cause} (HTTP {status}): {body}", remedy, _seconds((headers or {}).get("retry-after")))


def _diagnose(status: int, body: str) -> tuple[str, Remedy]:
    if status == 402 or _QUOTA.search(body):
        return "the quota is spent", "stop_player"
    if status == 429:
        return "rate limit", "slow_down"
    if status == 413 or _OVERFLOW.search(body):
        return "the conversation overflows the model's context", "stop_episode"
    if status < 500 and _FILTER.search(body):
        return "a content filter blocked the request", "stop_episode"
    if status in (401, 403):
        return "the key or access was refused", "stop_player"
    if status == 404:
        return "unknown model or address", "stop_player"
    if status >= 500 or status in (408, 409, 425):
        return "server error", "retry"
    if "temperature" in body:
        return "the temperature was refused", "drop_temperature"
    return "the request was refused", "stop_player"


def _seconds(retry_after: str | None) -> float | None:
    """Retry-After is either a number of seconds or a date."""
    if retry_after:
        with suppress(ValueError):
            return max(0.0, float(retry_after))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
