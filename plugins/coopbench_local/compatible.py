"""One POST to /chat/completions for each attempt."""

import json
from typing import Any

from yarl import URL

from coopbench import Reply, Request, ServerOptions, ServerPlayer, UsageError


class LocalPlayer(ServerPlayer):
    """A model on an OpenAI-compatible server."""

    lowest_cap: int | None = 1

    def __init__(self, model: str, options: ServerOptions) -> None:
        if options.base_url is None:
            raise UsageError(f"give the server's address: local/{model},base_url=http://127.0.0.1:8000/v1")
        super().__init__(model, options)
        self._url = URL(f"{options.base_url}/chat/completions")
        extra = {name: value for name, value in options.extra.items() if not name.startswith("stream")}
        self._body = {"model": model, **options.sampling(), **options.answer_form(), **extra}
        self._takes_seed = True
        # A gateway's token counts jump about as it changes provider, which would look like truncation.
        self.reports_cost = self._url.host == "openrouter.ai"
        self.may_truncate = not self.reports_cost
        if self.reports_cost and (options.reasoning_effort or "reasoning" in extra):
            self.lowest_cap = None  # it gives some models a share of the limit to think in

    async def identify(self) -> str | None:
        """What the server lists of the model: vLLM gives the checkpoint's path, and llama.cpp the file and its size."""
        models = await self.connections.look_up(f"{self.options.base_url}/models", self.options.headers())
        listed = models["data"]
        # A server with one model answers to any name.
        (entry,) = [each for each in listed if each["id"] == self.model] or listed
        meta = entry.get("meta") or {}
        self.context = meta.get("n_ctx_train")
        return json.dumps([entry["id"], entry.get("root"), meta.get("n_params"), meta.get("size")])

    async def reply(self, request: Request) -> Reply:
        """One call. If the server refuses the seed that we added, it is made again without."""
        headers, body = request.headers() | self.options.headers(), self._request_body(request)
        seed = {"seed": request.seed % 2**31} if self._takes_seed else {}
        response = await self.post(request, self._url, seed | body, headers)
        if seed and response.refuses("seed"):
            response = await self.post(request, self._url, body, headers)
            self._takes_seed &= response.status != 200  # an error that merely echoes the request names the field too
        hint = f"at {self._url} (base_url usually ends in /v1) " if response.status == 404 else ""
        return self.read(request, response, hint)

    def _request_body(self, request: Request) -> dict[str, Any]:
        body = {"messages": self.messages(request), **self._body}
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.cap:
            body["max_tokens"] = request.cap
        return body
