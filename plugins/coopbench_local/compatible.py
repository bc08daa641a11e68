"""One POST to /chat/completions for each attempt."""

import json

from coopbench import Player, Reply, Request, ServerOptions, read_completion

from .server import Server


class LocalPlayer(Player):
    """A model on an OpenAI-compatible server."""

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._model, self._options = model, options
        self._server = Server(f"{options.base_url}/chat/completions", options.key)
        self._body = {"model": model, **options.sampling(), **options.extra}
        self._takes_seed = True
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
        return json.dumps([entry["id"], entry.get("root"), meta.get("n_params"), meta.get("size")])

    async def reply(self, request: Request) -> Reply:
        """One call, and a second without the seed if the server refuses seeds."""
        body = {"messages": request.messages, **self._body}
        if request.temperature is not None:
            body["temperature"] = request.temperature
        has_our_seed = self._takes_seed and "seed" not in body
        response = await self._server.post(body | {"seed": request.seed % 2**31} if has_our_seed else body)
        if response.status in (400, 422) and has_our_seed and b"seed" in response.body:
            response = await self._server.post(body)
            self._takes_seed = response.status != 200  # an error that only echoes the request names the seed too
        if response.status == 404:
            raise response.fault(f"at {self._server.url} (base_url usually ends in /v1) ")
        if response.status != 200:
            raise response.fault()
        return read_completion(response.body, self._options.max_tokens)

    async def close(self) -> None:
        """Close the connections."""
        await self._server.close()
