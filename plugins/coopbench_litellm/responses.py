"""From what litellm hands back to a completion that still says how the reply ended.

litellm turns endings that it does not know into "stop", and fills in usage that is missing. So the provider's own
body is read where it has OpenAI's form, and elsewhere the ending is put back from it.
"""

import json
from typing import Any

Json = dict[str, Any]


class Wire:
    """litellm's `logger_fn` for one call. It keeps the provider's response as it came."""

    def __init__(self) -> None:
        self._text: str | None = None

    def __call__(self, details: Json) -> None:
        """Hear of a step in the call."""
        if isinstance(details.get("original_response"), str):
            self._text = details["original_response"]

    def rescue(self, error: BaseException | None) -> None:
        """One bad byte fails a call before it is logged, but the error that says so still holds the body."""
        while error is not None and not isinstance(error, UnicodeDecodeError):
            error = error.__context__
        if error is not None:
            self._text = error.object.decode(errors="replace")

    def body(self) -> Json:
        """The response's JSON, or nothing if there was none."""
        try:
            body = json.loads(self._text or "")
        except (ValueError, RecursionError):
            return {}
        return body if isinstance(body, dict) else {}


def as_completion(response: Any, native: Json) -> Json:
    """A litellm response to a body of another form, such as Anthropic's, Gemini's or Bedrock's."""
    completion: Json = response.model_dump(warnings=False)
    for choice in completion["choices"][:1]:
        kept = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
        choice["finish_reason"] = _native_ending(native) or kept or choice["finish_reason"]
    return completion


def _native_ending(native: Json) -> str | None:
    """These APIs always name an ending, so a reply without one was broken off."""
    if native.get("candidates"):
        return str(native["candidates"][0].get("finishReason") or "missing")
    if native.get("type") == "message":
        return str(native.get("stop_reason") or "missing")
    ending: str | None = native.get("stopReason")
    return ending
