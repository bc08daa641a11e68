"""A response of OpenAI's Responses API, as the chat completion that says the same."""

from collections.abc import Iterable, Mapping
from typing import Any

Json = Mapping[str, Any]


def as_completion(response: Json) -> Json:
    """Only the last message that is no commentary is the reply. The others are kept as reasoning."""
    output = response.get("output") or ()
    thoughts = [
        text_of([*(item.get("summary") or ()), *(item.get("content") or ())])
        for item in output
        if item.get("type") == "reasoning"
    ]
    messages = [item for item in output if item.get("type") == "message"]
    final = [item for item in messages if item.get("phase") == "final_answer"]
    answers = final or [item for item in messages if item.get("phase") != "commentary"]
    answer = answers[-1] if answers else {}
    thoughts += [text_of(item["content"]) for item in messages if item is not answer]
    message = {"content": text_of(answer.get("content", ())), "reasoning": "\n".join(filter(None, thoughts))}
    ending = (response.get("incomplete_details") or {}).get("reason") or response.get("status") or "missing"
    return {
        "model": response.get("model"),
        "service_tier": response.get("service_tier"),
        "error": response.get("error"),
        "choices": [{"message": message, "finish_reason": ending}],
        "usage": _usage(response.get("usage") or {}),
    }


def text_of(parts: Iterable[Json]) -> str:
    """What a message's parts say, in either of OpenAI's APIs."""
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def _usage(used: Json) -> Json:
    return {
        **used,
        "prompt_tokens": used.get("input_tokens"),
        "completion_tokens": used.get("output_tokens"),
        "prompt_tokens_details": used.get("input_tokens_details"),
        "completion_tokens_details": used.get("output_tokens_details"),
    }
