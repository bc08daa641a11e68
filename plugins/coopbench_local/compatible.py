"""One POST to /chat/completions for each attempt."""

import json
import re
from typing import Any

from coopbench import Player, Reply, Request, ServerOptions, read_completion

from .server import Response, Server

_STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


class LocalPlayer(Player):
    """A model on an OpenAI-compatible server."""

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._model, self._options = model, options
        self._server = Server(f"{options.base_url}/chat/completions", options.key)
        self._body = {"model": model, **options.sampling(), **options.extra}
        self._refused: set[str] = set() if self._body.get("stream", True) else {"stream"}
        """Of `seed` and `stream`, which we add to a request, those that this server is not to be sent."""
        # A gateway's token counts jump about as it changes provider, which would look like truncation.
        self.reports_cost = self._server.url.host == "openrouter.ai"
        self.may_truncate = not self.reports_cost

    def require_key(self) -> None:
        """The variable that `api_key_env` names must be set."""
        self._options.key()

    async def identify(self) -> str | None:
        """What the server lists of the model: vLLM gives the checkpoint's path, and llama.cpp the file and its size."""
        listed = (await self._server.look_up(f"{self._options.base_url}/models"))["data"]
        # A server with one model answers to any name.
        (entry,) = [each for each in listed if each["id"] == self._model] or listed
        meta = entry.get("meta") or {}
        self.context = meta.get("n_ctx_train")
        return json.dumps([entry["id"], entry.get("root"), meta.get("n_params"), meta.get("size")])

    async def reply(self, request: Request) -> Reply:
        """One call. If the server refuses a field that we added, it is made again without."""
        left_out = set(self._refused)
        response = await self._server.post(self._request_body(request, left_out), request.headers())
        while named := _fields_refused(response) - left_out:
            left_out |= named
            response = await self._server.post(self._request_body(request, left_out), request.headers())
        if response.status == 404:
            raise response.fault(f"at {self._server.url} (base_url usually ends in /v1) ")
        if response.status != 200:
            raise response.fault()
        self._refused |= left_out  # only now, since an error that merely echoes the request names those fields too
        if isinstance(response.body, dict) and not (response.body.get("usage") or response.body.get("error")):
            self._refused.add("stream")  # its streams have no counts, which the budget and the checks need
        return read_completion(response.body)

    def _request_body(self, request: Request, left_out: set[str]) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": request.messages}
        if "seed" not in left_out:
            body["seed"] = request.seed % 2**31
        if "stream" not in left_out or self._body.get("stream"):
            body |= _STREAMING
        body |= self._body
        if request.temperature is not None:
            body["temperature"] = request.temperature
        return body

    async def close(self) -> None:
        """Close the connections."""
        await self._server.close()


def _fields_refused(response: Response) -> set[str]:
    return set(re.findall(r"\b(seed|stream)", response.text.lower())) if response.status in (400, 422, 501) else set()
