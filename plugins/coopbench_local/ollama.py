"""Ollama's own /api/chat. Unlike its /v1, that can be told to refuse a long conversation, and not to cut it."""

import json
import math
import os
from typing import Any

from coopbench import Player, ProviderError, Reply, Request, ServerOptions, Usage, read_completion

from .server import Server

DEFAULT_URL = "http://127.0.0.1:11434"
DEFAULT_CONTEXT = 4096
"""Ollama gives a model at least this by itself, so a smaller context is somebody's choice."""
GROWTH = 4
_REQUEST_FIELDS = ("think", "keep_alive", "format", "truncate", "shift", "stream")
"""The `extra` fields that go beside Ollama's `options`, and not among them."""


class OllamaPlayer(Player):
    """A model of an Ollama server."""

    price = (0.0, 0.0)
    may_truncate = True  # older servers ignore being told not to

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._model, self._options = model, options
        self._listed_as: str | None = None
        self._enlarged: int | None = None
        url = options.base_url or os.environ.get("OLLAMA_API_BASE") or DEFAULT_URL
        self._url = url.rstrip("/").removesuffix("/v1").removesuffix("/api/chat").removesuffix("/api/generate")
        self._server = Server(f"{self._url}/api/chat", lambda: options.key() or os.environ.get("OLLAMA_API_KEY"))
        self._body: dict[str, Any] = {"model": model, "stream": True, "truncate": False, "shift": False}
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
        names = self._model.casefold(), f"{self._model}:latest".casefold()
        entry = next(each for each in listed if each["name"].casefold() in names)
        self._listed_as = entry["name"]
        return str(entry["digest"])

    async def reply(self, request: Request) -> Reply:
        """One call; and another with more room, if it filled a context that the user did not choose."""
        while True:
            context = self._enlarged
            response = await self._server.post(self._request_body(request), request.headers())
            if response.status != 200:
                fault = response.fault("(extra.num_ctx=N enlarges the context) " if "context" in response.text else "")
                if fault.remedy != "stop_episode" or not await self._enlarge(context, filled=None):
                    raise fault
                continue
            reply = read_completion(_as_completion(response.text))
            used = reply.usage or Usage()
            written = used.output_tokens or 0
            is_cut_early = reply.cut_off and written < (self._options.chosen_limit() or math.inf)
            if not is_cut_early or not await self._enlarge(context, filled=(used.input_tokens or 0) + written):
                return reply

    def _request_body(self, request: Request) -> dict[str, Any]:
        sampling = {"seed": request.seed % 2**31, **self._sampling}
        if self._enlarged:
            sampling["num_ctx"] = self._enlarged
        if request.temperature is not None:
            sampling["temperature"] = request.temperature
        return {"messages": request.messages, "options": sampling, **self._body}

    async def _enlarge(self, asked: int | None, filled: int | None) -> bool:
        """Ask for more room from now on, if there is any. `filled` are the tokens at which a reply was cut."""
        if self._listed_as is None:
            return False
        try:
            about = (await self._server.look_up(f"{self._url}/api/show", {"model": self._model}))["model_info"]
            most = self.context = int(about[f"{about['general.architecture']}.context_length"])
            loaded = (await self._server.look_up(f"{self._url}/api/ps"))["models"]
            room = asked or next(each["context_length"] for each in loaded if each["name"] == self._listed_as)
        except Exception:  # an older server does not say, and the fault then stands
            return False
        if self._enlarged != asked:  # another call has enlarged it since this one set out
            return True
        was_chosen = "num_ctx" in self._sampling or room < DEFAULT_CONTEXT
        if was_chosen or room >= most or (filled is not None and filled < 0.99 * room):
            return False
        self._enlarged = min(most, GROWTH * room)
        return True

    async def close(self) -> None:
        """Close the connections."""
        await self._server.close()


def _as_completion(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
        message = data.get("message") or {}
        ending = data.get("done_reason") or ("stop" if data.get("done") else "unfinished")
        choice = {"finish_reason": ending, "message": {**message, "reasoning": message.get("thinking")}}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise ProviderError(f"malformed reply: {text}", usage=Usage()) from None
    usage = {"prompt_tokens": data.get("prompt_eval_count"), "completion_tokens": data.get("eval_count")}
    return {"model": data.get("model"), "error": data.get("error"), "choices": [choice], "usage": usage}
