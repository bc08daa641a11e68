"""The one place where a chat completion becomes a reply or a fault. Only a known good ending is a reply."""

import json
import math
import re
from typing import Any

from pydantic_core import from_json

from ..contracts.answer_line import split_reasoning
from ..contracts.player import AnswerForm, Reply
from ..format.journal import Said
from ..format.record import Usage, was_billed
from .dialects import Json, as_completion, text_of
from .faults import OVERFLOW, ProviderError

_CHANNEL = re.compile(r"<\|channel\|>(\w+)[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>")
_TURN_START = re.compile(r"<\|start\|>\w*")
_GLUED_CHANNELS = re.compile(r"analysis(?=\S)(.*)assistantfinal(.*)", re.S)
_THOUGHT_TAG = re.compile(
    r"<\|channel>thought|<channel\|>"
    r"|(?!</?(?:think|thinking|thought|reasoning)>)[<◁][|｜]?/?(?:[\w.-]{1,30}[:_▁-])?"
    r"(?:think|thought|reason)[\w▁]{0,20}[|｜]?[>▷]",
    re.I,
)
_CLOSING = re.compile(r"/|(?<![a-z])end(?![a-z])|<channel", re.I)
_END_OF_TURN = re.compile(
    r"</s>|<eos>|<end_of_turn>|<turn\|>|<\|(?:im_end|eot_id|endoftext|end_of_text|end|return|user)\|>"
    r"|<[|｜]end▁of▁sentence[|｜]>"
)
_OTHER_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>")

_COMPLETE = frozenset({"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"})
_TOOL_CALL = frozenset({"tool_calls", "tool_use", "function_call"})
_TOKEN_LIMIT = frozenset({"length", "max_tokens", "max_output_tokens"})
_CONTEXT_FULL = frozenset({"model_context_window_exceeded", "model_length", "context_length"})
_FILTERED = frozenset(
    {"content_filter", "content_filtered", "refusal", "safety", "recitation", "blocklist", "prohibited_content"}
    | {"spii", "sensitive", "guardrail_intervened", "error_toxic", "language", "image_safety"}
)
_BROKEN = frozenset({"error", "abort", "aborted", "network_error", "insufficient_system_resource"})
_PRICED_BY = ("service_tier", "speed", "inference_geo")
_NUMBER = (int, float)
_UNKNOWN = Usage()
BYTES_A_TOKEN = 3


def split_markup(content: str) -> tuple[str, str]:
    """The reasoning and the answer in a message's content. Content without mark-up is all answer, unchanged.

    Servers let a chat template's mark-up through when their parser is off or wrong. It is removed before a reply is
    written down, so replay never depends on it. The tags that `Episode` knows stay for it.
    """
    glued = _GLUED_CHANNELS.fullmatch(content)
    if glued:
        return glued[1].strip(), _without_tokens(glued[2])
    if "<" not in content and "◁" not in content:
        return "", content
    if _CHANNEL.search(content):
        return _split_channels(content)
    if _THOUGHT_TAG.search(content):
        tagged = _THOUGHT_TAG.sub(lambda tag: "</think>" if _CLOSING.search(tag[0]) else "<think>", content)
        thought, answer = split_reasoning(tagged)
        return thought, _without_tokens(answer)
    return "", _without_tokens(content)


def _split_channels(content: str) -> tuple[str, str]:
    """gpt-oss writes on channels, of which only `final` is said aloud."""
    before, *rest = _CHANNEL.split(_TURN_START.sub("", content))
    thoughts, answer = [before], ""
    for channel, text in zip(rest[::2], rest[1::2], strict=True):
        if channel == "final":
            answer = text
        else:
            thoughts.append(text)
    return "\n".join(map(_without_tokens, thoughts)).strip(), _without_tokens(answer)


def _without_tokens(text: str) -> str:
    """What follows an end token is the model playing both sides, and no part of its turn."""
    thought, closing, said = text.rpartition("</think>")  # reasoning may quote an end token
    return _OTHER_TOKEN.sub("", thought + closing + _END_OF_TURN.split(said, maxsplit=1)[0])


class NoEnding(ProviderError):
    """The server did not say how `reply` ended. That is a fault, unless this server never says."""

    reply: Reply


def read_completion(body: bytes | Json, max_tokens: int | None = None, answers: AnswerForm = "text") -> Reply:
    """The reply in a response of OpenAI, Anthropic, Gemini or Ollama, without mark-up and with its reasoning and usage.

    Raises `ProviderError`, with the usage that was billed, for any ending but a whole reply or a token limit.
    Give `max_tokens` if you sent a limit that the runner does not know of: a cut short of it is then a fault too.
    Give the form that you asked for as `answers`, and a reply in that form comes as the text that it holds.
    """
    usage = _UNKNOWN
    try:
        data = as_completion(parsed_json(body) if isinstance(body, bytes) else body) or {}
        usage = _usage(data)
        _raise_any_error(data, usage)
        reply = _reply(data["choices"][0], usage, answers)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        text = body[:1000].decode(errors="replace") if isinstance(body, bytes) else str(body)
        raise ProviderError(f"malformed reply: {text}", usage=usage) from None
    if reply.cut_off and max_tokens and not reaches(written_tokens(reply), max_tokens):
        raise ProviderError(f"the server cut a reply off short of {max_tokens} tokens", "stop_episode", usage=usage)
    return reply


def written_tokens(reply: Reply | Said) -> int:
    """As the server counted them; or else as many as a text of that length has at the most, unless it is very odd."""
    if reply.usage and reply.usage.output_tokens is not None:
        return reply.usage.output_tokens
    return len(f"{reply.reasoning}{reply.text}".encode()) // BYTES_A_TOKEN


def reaches(tokens: int, limit: int) -> bool:
    """Whether a count is at a limit. Servers differ in whether they count the tokens that open and close a reply."""
    return tokens >= limit - max(1, limit // 100)


def ends_at(tokens: int, limit: int) -> bool:
    """Whether a count reaches a limit, and goes no further."""
    return reaches(tokens, limit) and reaches(limit, tokens)


def parsed_json(body: bytes) -> Any:
    """A token can end in the middle of a character, which is no reason to lose the reply."""
    try:
        return from_json(body)
    except ValueError:
        return json.loads(body.decode(errors="replace"))


def _raise_any_error(data: Json, usage: Usage) -> None:
    """Gateways and streams send errors with a 200, in place of the choices or inside one."""
    choice = (data.get("choices") or [{}])[0]
    error = data.get("error") or choice.get("error")
    if error:
        fault = ProviderError.from_body(error)
        # Otherwise it costs what the same error would as a status, which is nothing for a call that was turned away.
        if was_billed(usage) or any(_message(choice.get("message") or {})):
            fault.usage = usage
        raise fault


def _reply(choice: Json, usage: Usage, answers: AnswerForm) -> Reply:
    ending = _ending(choice)
    if ending in _FILTERED:
        named = ", ".join(filter(None, [ending, choice.get("category")]))
        raise ProviderError(f"a content filter blocked the reply ({named})", "stop_episode", usage=usage)
    if ending in _CONTEXT_FULL:
        cause = f"{OVERFLOW} before the reply ends; enlarge that, or set max_tokens"
        raise ProviderError(cause, "stop_episode", usage=usage)
    reasoning, text = _message(choice["message"])
    if ending in _TOKEN_LIMIT:
        return Reply(text=text, reasoning=reasoning, cut_off=True, usage=usage)
    arguments = _arguments(choice["message"])
    if answers == "text" and (ending in _TOOL_CALL or (arguments and not text.strip())):
        raise ProviderError("the model answered with a tool call; to play so, give it answers=tool", usage=usage)
    if arguments and answers != "text":  # some APIs give JSON by way of a tool too
        reasoning, text = f"{reasoning}\n{text}".strip(), arguments
    if ending not in _COMPLETE | _TOOL_CALL and not (ending is None and text):
        raise ProviderError(f"the server did not complete the reply (finish_reason {ending})", usage=usage)
    thoughts, aloud = split_reasoning(text)
    if not aloud.strip():
        cause = "the whole reply came as reasoning" if reasoning or thoughts else "the reply has no text"
        raise ProviderError(f"{cause}; check the server's chat template and reasoning parser", usage=usage)
    if answers != "text" and (held := _held_in(aloud)):
        text, reasoning = held[0], "\n".join(filter(None, [reasoning, thoughts, held[1]]))
    reply = Reply(text=text, reasoning=reasoning, usage=usage)
    if ending is None:
        fault = NoEnding("the server did not say that the reply was whole (finish_reason is null)", usage=usage)
        fault.reply = reply
        raise fault
    return reply


def _arguments(message: Json) -> str:
    """Those of its tool calls, as JSON. Two calls together are no JSON, and so no answer."""
    given = (call["function"]["arguments"] for call in message.get("tool_calls") or ())
    return "".join(each if isinstance(each, str) else json.dumps(each) for each in given)


def _held_in(said: str) -> tuple[str, str] | None:
    """The `answer` of a JSON object, and its other fields. None for any other text, which the game reads as it is."""
    try:
        fields = json.loads(said.strip().removeprefix("```json").strip("`"))
        answer = fields.pop("answer")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    parts = answer if isinstance(answer, list) else [answer]
    if not all(type(part) in (str, int, float) for part in parts):
        return None
    return ", ".join(map(str, parts)), json.dumps(fields, ensure_ascii=False) if fields else ""


def _ending(choice: Json) -> str | None:
    ending, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    # A gateway's own word can hide what went wrong behind it.
    if native and str(native).lower() in _CONTEXT_FULL | _FILTERED | _BROKEN:
        ending = native
    return str(ending).lower() if ending else None


def _message(message: Json) -> tuple[str, str]:
    """The reasoning and the answer."""
    thoughts = [_joined(message.get("reasoning_content") or message.get("reasoning"))]
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, str):
        parts = [{"text": part} if isinstance(part, str) else part for part in content]
        thinking = [part for part in parts if "think" in part.get("type", "") or "reason" in part.get("type", "")]
        thoughts.append("".join(_joined(part.get("thinking") or part.get("text")) for part in thinking))
        content = _joined([part for part in parts if part not in thinking])
    marked, text = split_markup(content)
    return "\n".join(filter(None, [*thoughts, marked])), text


def _joined(value: Any) -> str:
    """Text, or a list of parts that hold it."""
    return value if isinstance(value, str) else text_of(value or ())


def _usage(data: Json) -> Usage:
    used = data.get("usage") or {}
    model = _name(data.get("model"))
    tier = " ".join(filter(None, (_name(data.get(field) or used.get(field)) for field in _PRICED_BY))) or None
    cost = _dollars(used.get("cost"))
    if cost is not None and used.get("is_byok"):  # the model's own provider bills that part
        cost += _amount((used.get("cost_details") or {}).get("upstream_inference_cost")) or 0
    given, written = _count(used.get("prompt_tokens")), _count(used.get("completion_tokens"))
    if not given:  # every prompt has tokens, so a zero means that nobody counted
        return Usage(model=model, tier=tier, cost=cost or None, output_tokens=written or None)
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
        tier=tier,
    )


def _name(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _dollars(cost: object) -> float | None:
    """Kaggle's proxy gives it in two parts."""
    if not isinstance(cost, dict):
        return _amount(cost)
    given, written = (_amount(cost.get(f"{side}_tokens_cost_nanodollars")) for side in ("input", "output"))
    return None if given is None or written is None else (given + written) / 1e9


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
