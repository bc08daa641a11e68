"""The one place where a chat completion becomes a reply or a fault. Only a known good ending is a reply."""

import json
import math
from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json

from ..contracts.player import Reply
from ..format.record import Usage, was_billed
from .faults import OVERFLOW, ProviderError
from .markup import split_markup

Json = Mapping[str, Any]

_COMPLETE = frozenset({"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"})
_TOKEN_LIMIT = frozenset({"length", "max_tokens", "max_output_tokens"})
_CONTEXT_FULL = frozenset({"model_context_window_exceeded", "model_length", "context_length"})
_FILTERED = frozenset(
    {"content_filter", "content_filtered", "refusal", "safety", "recitation", "blocklist", "prohibited_content"}
    | {"spii", "sensitive", "guardrail_intervened", "error_toxic", "language", "image_safety"}
)
_BROKEN = frozenset({"error", "abort", "aborted", "network_error", "insufficient_system_resource"})
_NUMBER = (int, float)
_UNKNOWN = Usage()
_CONTEXT_STEP = 256
"""Servers' contexts are multiples of this."""


def read_completion(body: bytes | Json, max_tokens: int | None = None) -> Reply:
    """The reply in a response of OpenAI's form, without the provider's mark-up and with its reasoning and usage.

    Raises `ProviderError`, with the usage that was billed, for any ending but a whole reply or the token limit.
    `max_tokens` is the limit that was sent, which helps to tell it from a full context.
    """
    usage = _UNKNOWN if isinstance(body, bytes) else None
    try:
        data = _parsed(body) if isinstance(body, bytes) else body
        usage = _usage(data)
        return _reply(data, usage, max_tokens)
    except ProviderError as error:
        error.usage = usage if usage and was_billed(usage) else None
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        text = body[:1000].decode(errors="replace") if isinstance(body, bytes) else str(body)
        raise ProviderError(f"malformed reply: {text}", usage=usage) from None


def _parsed(body: bytes) -> Any:
    try:
        return from_json(body)
    except ValueError:
        # A token can end in the middle of a character, which is no reason to lose the reply.
        return json.loads(body.decode(errors="replace"))


def _reply(data: Json, usage: Usage, max_tokens: int | None) -> Reply:
    _raise_any_error(data)
    choice = data["choices"][0]
    _raise_any_error(choice)
    ending = _ending(choice)
    if ending in _FILTERED:
        raise ProviderError(f"a content filter blocked the reply ({ending})", "stop_episode")
    if ending in _CONTEXT_FULL or (ending in _TOKEN_LIMIT and _is_context_full(usage, max_tokens)):
        raise ProviderError(
            f"{OVERFLOW} before the reply ends; enlarge that, or set a lower max_tokens", "stop_episode"
        )
    reasoning, text = _message(choice["message"])
    if ending in _TOKEN_LIMIT:
        return Reply(text=text, reasoning=reasoning, cut_off=True, usage=usage)
    # Some small servers never name an ending, and then only the content can vouch for the reply.
    if ending not in _COMPLETE and not (ending is None and text):
        raise ProviderError(f"the server did not complete the reply (finish_reason {ending})")
    is_only_thought = text.lstrip().startswith("<think>") and not text.partition("</think>")[2].strip()
    if is_only_thought and "</think>" in text:
        raise ProviderError("the whole reply came as reasoning; check the server's chat template")
    if not text.strip():
        if reasoning:
            raise ProviderError("the whole reply came as reasoning; check the server's reasoning parser")
        if not usage.output_tokens:
            raise ProviderError("the server sent an empty reply, for which the model wrote nothing")
    return Reply(text=text, reasoning=reasoning, usage=usage)


def _raise_any_error(part: Json) -> None:
    """Gateways send errors with a 200, in place of the choices or inside one."""
    error = part.get("error")
    if error:
        code = str(error.get("code")) if isinstance(error, dict) else ""
        raise ProviderError.from_http(
            int(code) if code.isdigit() and 400 <= int(code) < 600 else 502, json.dumps(error)
        )


def _ending(choice: Json) -> str | None:
    ending, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    # A gateway's own word can hide what went wrong behind it.
    if native and str(native).lower() in _CONTEXT_FULL | _FILTERED | _BROKEN:
        ending = native
    return str(ending).lower() if ending else None


def _is_context_full(usage: Usage, max_tokens: int | None) -> bool:
    """Whether a reply that ended for length ran out of context, since many servers have one word for both."""
    if usage.input_tokens is None or usage.output_tokens is None:
        return False
    if max_tokens and usage.output_tokens >= max_tokens:
        return False
    well_short = max_tokens is not None and usage.output_tokens < 0.9 * max_tokens - 16
    if well_short:
        return True
    if usage.output_tokens % _CONTEXT_STEP == 0:  # a round length is the server's own limit on replies
        return False
    total = usage.input_tokens + usage.output_tokens
    nearest_context = round(total / _CONTEXT_STEP) * _CONTEXT_STEP
    return nearest_context > 0 and abs(total - nearest_context) <= 1  # servers differ by a token in where they stop


def _message(message: Json) -> tuple[str, str]:
    """The reasoning and the answer."""
    thoughts = [_joined(message.get("reasoning_content") or message.get("reasoning"))]
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, str):
        parts = [{"text": part} if isinstance(part, str) else part for part in content]
        thinking = [part for part in parts if "think" in part.get("type", "") or "reason" in part.get("type", "")]
        thoughts += [_joined(part.get("thinking") or part.get("text")) for part in thinking]
        content = _joined([part for part in parts if part not in thinking])
    marked, text = split_markup(content)
    return "\n".join(filter(None, [*thoughts, marked])), text


def _joined(value: Any) -> str:
    """Text, or a list of parts that hold it."""
    if not value or isinstance(value, str):
        return value or ""
    return "".join(part.get("text") or part.get("refusal") or "" for part in value)


def _usage(data: Json) -> Usage:
    used = data.get("usage") or {}
    model = data.get("model")
    model = model if isinstance(model, str) and model else None
    cost = _amount(used.get("cost"))
    if cost is not None and used.get("is_byok"):  # the model's own provider bills that part
        cost += _amount((used.get("cost_details") or {}).get("upstream_inference_cost")) or 0
    given, written = _count(used.get("prompt_tokens")), _count(used.get("completion_tokens"))
    if not given:  # every prompt has tokens, so a zero means that nobody counted
        return Usage(model=model, cost=cost or None)
    given_parts, written_parts = used.get("prompt_tokens_details") or {}, used.get("completion_tokens_details") or {}
    reasoning = _count(written_parts.get("reasoning_tokens", used.get("reasoning_tokens")))
    # Some servers leave the reasoning out of completion_tokens, though they bill it.
    if written is not None and reasoning and reasoning > written:
        written += reasoning
    total = _count(used.get("total_tokens"))
    if total and total - given > (written or 0):
        written = total - given
    return Usage(
        input_tokens=given,
        output_tokens=written,
        reasoning_tokens=reasoning,
        cached_tokens=_count(given_parts.get("cached_tokens", used.get("prompt_cache_hit_tokens"))),
        cache_write_tokens=_count(given_parts.get("cache_write_tokens")),
        cost=cost,
        model=model,
    )


def _amount(value: object) -> float | None:
    """An odd figure is unknown, and no reason to throw a good reply away."""
    if not isinstance(value, _NUMBER) or not math.isfinite(value) or value < 0:
        return None
    return float(value)


def _count(value: object) -> int | None:
    if value is None or (type(value) is int and value >= 0):
        return value
    amount = _amount(value)
    return None if amount is None else round(amount)
