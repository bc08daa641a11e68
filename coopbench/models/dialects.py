"""The responses of other APIs, as the chat completions that say the same."""

from collections.abc import Iterable, Mapping
from typing import Any

Json = Mapping[str, Any]
GEMINI_FIELDS = {"candidates", "promptFeedback", "usageMetadata"}
NO_ENDING = "missing"
"""These APIs always name an ending, so a reply without one was broken off."""


def as_completion(body: Json) -> Json | None:
    """None if the body is in none of the forms of OpenAI, Anthropic, Gemini and Ollama."""
    if "choices" in body:
        return body
    if isinstance(body.get("output"), list):
        return _from_responses(body)
    if body.get("type") == "message":
        return _from_anthropic(body)
    if body.keys() & GEMINI_FIELDS:
        return _from_gemini(body)
    if "done" in body:
        return _from_ollama(body)
    return body if body.get("error") else None


def text_of(parts: Iterable[Json]) -> str:
    """What a message's parts say."""
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def tool_calls(arguments: Iterable[Any]) -> Json:
    """The field of a message that has called a tool with each of these."""
    return {"tool_calls": [{"function": {"arguments": each}} for each in arguments]}


def _from_responses(body: Json) -> Json:
    """Only the last message that is no commentary is the reply. The others are kept as reasoning."""
    thoughts = [
        text_of([*(item.get("summary") or ()), *(item.get("content") or ())])
        for item in body["output"]
        if item.get("type") == "reasoning"
    ]
    messages = [item for item in body["output"] if item.get("type") == "message"]
    final = [item for item in messages if item.get("phase") == "final_answer"]
    answers = final or [item for item in messages if item.get("phase") != "commentary"]
    answer = answers[-1] if answers else {}
    thoughts += [text_of(item["content"]) for item in messages if item is not answer]
    message = {"content": text_of(answer.get("content", ())), "reasoning": "\n".join(filter(None, thoughts))}
    message |= tool_calls(item["arguments"] for item in body["output"] if item.get("type") == "function_call")
    ending = (body.get("incomplete_details") or {}).get("reason") or body.get("status") or NO_ENDING
    used = body.get("usage") or {}
    usage = {
        **used,
        "prompt_tokens": used.get("input_tokens"),
        "completion_tokens": used.get("output_tokens"),
        "prompt_tokens_details": used.get("input_tokens_details"),
        "completion_tokens_details": used.get("output_tokens_details"),
    }
    return {**body, "choices": [{"message": message, "finish_reason": ending}], "usage": usage}


def _from_anthropic(body: Json) -> Json:
    """It counts cached tokens apart from the other input."""
    used = body.get("usage") or {}
    cached, written = used.get("cache_read_input_tokens"), used.get("cache_creation_input_tokens")
    usage = {
        **used,
        "prompt_tokens": (used.get("input_tokens") or 0) + (cached or 0) + (written or 0),
        "completion_tokens": used.get("output_tokens"),
        "prompt_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
        "completion_tokens_details": {
            "reasoning_tokens": (used.get("output_tokens_details") or {}).get("thinking_tokens")
        },
    }
    parts = body.get("content") or ()
    choice = {
        "message": {"content": parts, **tool_calls(part["input"] for part in parts if "input" in part)},
        "finish_reason": body.get("stop_reason") or NO_ENDING,
        "category": (body.get("stop_details") or {}).get("category"),
    }
    return {**body, "choices": [choice], "usage": usage}


def _from_gemini(body: Json) -> Json:
    """It counts thinking apart from the other output."""
    (candidate, *_), used = body.get("candidates") or [{}], body.get("usageMetadata") or {}
    parts = (candidate.get("content") or {}).get("parts") or ()
    message = {
        "content": text_of(part for part in parts if not part.get("thought")),
        "reasoning": text_of(part for part in parts if part.get("thought")),
        **tool_calls(part["functionCall"].get("args", {}) for part in parts if "functionCall" in part),
    }
    blocked_for = (body.get("promptFeedback") or {}).get("blockReason")
    ending = "content_filter" if blocked_for else candidate.get("finishReason") or NO_ENDING
    usage = {
        "prompt_tokens": used.get("promptTokenCount"),
        "completion_tokens": (used.get("candidatesTokenCount") or 0) + (used.get("thoughtsTokenCount") or 0),
        "prompt_tokens_details": {"cached_tokens": used.get("cachedContentTokenCount")},
        "reasoning_tokens": used.get("thoughtsTokenCount"),
        # Vertex names its tiers ON_DEMAND_FLEX and so on.
        "service_tier": str(used.get("serviceTier") or used.get("trafficType") or "").lower().rpartition("demand_")[2],
    }
    choice = {"message": message, "finish_reason": ending, "category": blocked_for}
    return {"model": body.get("modelVersion"), "error": body.get("error"), "choices": [choice], "usage": usage}


def _from_ollama(body: Json) -> Json:
    message = body.get("message") or {}
    ending = body.get("done_reason") or ("stop" if body["done"] else NO_ENDING)
    choice = {"message": {**message, "reasoning": message.get("thinking")}, "finish_reason": ending}
    usage = {"prompt_tokens": body.get("prompt_eval_count"), "completion_tokens": body.get("eval_count")}
    return {**body, "choices": [choice], "usage": usage}
