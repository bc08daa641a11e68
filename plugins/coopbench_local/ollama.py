"""Ollama's own /api/chat. Unlike its /v1, that can be told to refuse a long conversation, and not to cut it."""

import json
import os
from typing import Any

from coopbench import Player, ProviderError, Reply, Request, ServerOptions, read_completion

from .server import Server

DEFAULT_URL = "http://127.0.0.1:11434"
_REQUEST_FIELDS = ("think", "keep_alive", "format", "truncate", "shift")
"""The `extra` fields that go beside Ollama's `options`, and not among them."""


class OllamaPlayer(Player):
    """A model of an Ollama server."""

    price = (0.0, 0.0)
    may_truncate = True  # older servers ignore being told not to

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._model, self._options = model, options
        url = options.base_url or os.environ.get("OLLAMA_API_BASE") or DEFAULT_URL
        self._url = url.rstrip("/").removesuffix("/v1").removesuffix("/api/chat").removesuffix("/api/generate")
        self._server = Server(f"{self._url}/api/chat", lambda: options.key() or os.environ.get("OLLAMA_API_KEY"))
        self._body: dict[str, Any] = {"model": model, "stream": False, "truncate": False, "shift": False}
        if options.reasoning_effort:
            # Only gpt-oss has levels.
            thinks = options.reasoning_effort != "none"
            self._body["think"] = options.reasoning_effort if thinks and "gpt-oss" in model else thinks
        self._body |= {name: value for name, value in options.extra.items() if name in _REQUEST_FIELDS}
        sampling = {"num_predict": options.max_tokens, "top_p": options.top_p}
        self._sampling: dict[str, Any] = {name: value for name, value in sampling.items() if value is not None}
        self._sampling |= {name: value for name, value in options.extra.items() if name not in _REQUEST_FIELDS}

    def require_key(self) -> None:
        """The variable that `api_key_env` names must be set."""
        self._options.key()

    async def identify(self) -> str | None:
        """The digest behind the model's tag, which moves when the tag is pulled or made anew."""
        listed = (await self._server.look_up(f"{self._url}/api/tags"))["models"]
        return next((each["digest"] for each in listed if each["name"] in (self._model, f"{self._model}:latest")), None)

    async def reply(self, request: Request) -> Reply:
        """One call."""
        sampling = {"seed": request.seed % 2**31, **self._sampling}
        if request.temperature is not None:
            sampling["temperature"] = request.temperature
        response = await self._server.post({"messages": request.messages, "options": sampling, **self._body})
        if response.status != 200:
            raise response.fault("(extra.num_ctx=N enlarges the context) " if b"context" in response.body else "")
        return read_completion(_as_completion(response.body), self._options.max_tokens)

    async def close(self) -> None:
        """Close the connections."""
        await self._server.close()


def _as_completion(body: bytes) -> dict[str, Any]:
    text = body.decode(errors="replace")
    try:
        data = json.loads(text)
        message = data.get("message") or {}
        ending = data.get("done_reason") or ("stop" if data.get("done") else "unfinished")
        choice = {"finish_reason": ending, "message": {**message, "reasoning": message.get("thinking")}}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise ProviderError(f"malformed reply: {text}") from None
    usage = {"prompt_tokens": data.get("prompt_eval_count"), "completion_tokens": data.get("eval_count")}
    return {"model": data.get("model"), "error": data.get("error"), "choices": [choice], "usage": usage}
