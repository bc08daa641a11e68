"""The two ways a run goes wrong: the user's input, and a provider's fault."""

import difflib
import importlib.util
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from .data import printable

Model = TypeVar("Model", bound=BaseModel)
Remedy = Literal["retry", "slow_down", "drop_temperature", "stop_episode", "stop_player"]

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_QUOTA = re.compile("insufficient_quota|billing_hard_limit|credit balance is too low")
_OVERFLOW = re.compile(r"context[ _-]?(length|window|size)|prompt is too long|maximum model length")
_FILTER = re.compile(r"content[ _-]?(filter|policy|management)|invalid_prompt|moderation")


class UsageError(Exception):
    """Bad input. The message says what is wrong, where, and what to do."""


class ProviderError(Exception):
    """A fault of a model's provider or a word validator. It never enters a game and is never a score.

    `remedy` tells the runner what to do, and `retry_after` how many seconds the provider asked it to wait.
    Keys found in the environment are removed from the message.
    """

    def __init__(self, message: str, remedy: Remedy = "retry", retry_after: float | None = None) -> None:
        for name, value in os.environ.items():
            if len(value.strip()) >= 6 and _SECRET_NAME.search(name):
                message = message.replace(value.strip(), f"${name}")
        super().__init__(printable(" ".join(message.split()))[:400])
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
    if retry_after:
        with suppress(ValueError):
            return max(0.0, float(retry_after))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None


def unknown(kind: str, name: str, valid: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(valid)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return UsageError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    choices = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return UsageError(f"unknown {kind} {name!r}; choose from: {choices or '(none)'}")


def validated(model: type[Model], values: Mapping[str, Any], kind: str) -> Model:
    """Build `model` from what a user typed. Errors name the field and never repeat its value."""
    names = [field.alias or name for name, field in model.model_fields.items()]
    for key in values:
        if key not in names:
            raise unknown(kind, key, names)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"bad {kind}: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


def require_extra(extra: str, *modules: str) -> None:
    """Raise `UsageError`, with the command that installs coopbench's `extra`, if a module is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise UsageError(f"{module} is not installed; in coopbench's folder, run: pip install '.[{extra}]'")
