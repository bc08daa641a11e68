"""Ollama's own /api/chat. Unlike its /v1, that can be told to refuse a long conversation, and not to cut it."""

import math
import os
from collections import Counter
from typing import Any

from yarl import URL

from coopbench import ProviderError, Reply, Request, ServerOptions, ServerPlayer, Usage

DEFAULT_URL = "http://127.0.0.1:11434"
DEFAULT_CONTEXT = 4096
"""Ollama gives a model at least this by itself, so a smaller context is somebody's choice."""
GROWTH = 4
MOST_LOOPS = 3
"""Ollama aborts a model that repeats a token. After so many seeds at one move, that is the model's own reply."""
_REQUEST_FIELDS = ("think", "keep_alive", "format", "truncate", "shift")
"""The `extra` fields that go beside Ollama's `options`, and not among them."""


class OllamaPlayer(ServerPlayer):
    """A model of an Ollama server."""

    may_truncate = True  # older servers ignore being told not to
    lowest_cap = 1

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._listed_as: str | None = None
        self._enlarged: int | None = None
        self._loops: Counter[tuple[str, int, int]] = Counter()
        url = options.base_url or os.environ.get("OLLAMA_API_BASE") or DEFAULT_URL
        self._url = url.rstrip("/").removesuffix("/v1").removesuffix("/api/chat").removesuffix("/api/generate")
        is_billed = model.lower().endswith((":cloud", "-cloud")) or URL(url).host == "ollama.com"
        self.price = None if is_billed else (0.0, 0.0)
        super().__init__(model, options, is_providers_own=is_billed and not options.base_url)
        self.sends_reasoning = False
        self._body: dict[str, Any] = {"model": model, "stream": False, "truncate": False, "shift": False}
        if options.reasoning_effort:
            self._body["think"] = options.reasoning_effort != "none" and options.reasoning_effort
        if options.answers == "json":
            self._body["format"] = options.answer_form()["response_format"]["json_schema"]["schema"]
        if options.answers == "tool":
            self._body["tools"] = options.answer_form()["tools"]
        self._body |= {name: value for name, value in options.extra.items() if name in _REQUEST_FIELDS}
        sampling = {"num_predict": options.max_tokens, "top_p": options.top_p}
        self._sampling: dict[str, Any] = {name: value for name, value in sampling.items() if value is not None}
        beside = (*_REQUEST_FIELDS, "stream")
        self._sampling |= {name: value for name, value in options.extra.items() if name not in beside}

    async def identify(self) -> str | None:
        """The digest behind the model's tag, which moves when the tag is pulled or made anew."""
        listed = (await self._look_up("tags"))["models"]
        names = self.model.casefold(), f"{self.model}:latest".casefold()
        entry = next(each for each in listed if each["name"].casefold() in names)
        self._listed_as = entry["name"]
        if entry.get("remote_host"):  # a cloud model under a name of the user's
            self.price = None
        return str(entry["digest"])

    async def reply(self, request: Request) -> Reply:
        """One call; and another with more room, if it filled a context that the user did not choose."""
        while True:
            context = self._enlarged
            try:
                reply = await self._call(request)
            except ProviderError as fault:
                if "token repeat limit" in str(fault) and self._has_looped_enough(request):
                    return Reply(text="", reasoning=str(fault), usage=Usage())
                if "overflows" not in str(fault) or not await self._enlarge(context, filled=None):
                    raise
                continue
            used = reply.usage or Usage()
            written = used.output_tokens or 0
            is_cut_early = reply.cut_off and written < (request.cap or self.options.chosen_limit() or math.inf)
            if not is_cut_early or not await self._enlarge(context, filled=(used.input_tokens or 0) + written):
                return reply

    async def _call(self, request: Request) -> Reply:
        seed = request.seed + self._loops[request.episode, request.seat, request.move]
        sampling = {"seed": seed % 2**31, **self._sampling}
        changing = {"num_ctx": self._enlarged, "temperature": request.temperature, "num_predict": request.cap}
        sampling |= {name: value for name, value in changing.items() if value is not None}
        body = {"messages": request.messages, "options": sampling, **self._body}
        url, headers = URL(f"{self._url}/api/chat"), request.headers() | self._headers()
        response = await self.post(request, url, body, headers)
        if '"remote_host":' in response.text:
            self.price = None
        hint = "(extra.num_ctx=N enlarges the context) " if response.refuses("context") else ""
        return self.read(request, response, hint)

    def _has_looped_enough(self, request: Request) -> bool:
        move = request.episode, request.seat, request.move
        self._loops[move] += 1
        return self._loops[move] >= min(MOST_LOOPS, self.options.attempts)

    def _headers(self) -> dict[str, str]:
        return self.options.headers(os.environ.get("OLLAMA_API_KEY"))

    async def _look_up(self, route: str, question: Any = None) -> Any:
        return await self.connections.look_up(f"{self._url}/api/{route}", self._headers(), question)

    async def _enlarge(self, asked: int | None, filled: int | None) -> bool:
        """Ask for more room from now on, if there is any. `filled` are the tokens at which a reply was cut."""
        if self._listed_as is None:
            return False
        try:
            about = (await self._look_up("show", {"model": self.model}))["model_info"]
            most = self.context = int(about[f"{about['general.architecture']}.context_length"])
            loaded = (await self._look_up("ps"))["models"]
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
