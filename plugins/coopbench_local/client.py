"""One POST to /chat/completions for each attempt."""

import json
from typing import Any

import aiohttp
from pydantic_core import to_json

from coopbench import Player, ProviderError, Reply, Request, ServerOptions, Usage

LARGEST_BODY = 16_000_000


class LocalPlayer(Player):
    """A model on an OpenAI-compatible server."""

    def __init__(self, model: str, options: ServerOptions) -> None:
        self._url = f"{options.base_url}/chat/completions"
        self._body = {"model": model, **options.sampling(), **options.extra}
        key = options.key()
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        self._session: aiohttp.ClientSession | None = None
        self._takes_seed = True

    async def reply(self, request: Request) -> Reply:
        """One call, and a second without the seed if the server refuses seeds."""
        body = {"messages": request.messages, **self._body}
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if self._takes_seed:
            body.setdefault("seed", request.seed % 2**31)
        response, content = await self._post(body)
        if response.status == 200:
            return _reply(content)
        if response.status in (400, 422) and "seed" in body and "seed" not in self._body and b"seed" in content:
            self._takes_seed = False
            return await self.reply(request)
        where = f"at {self._url} (base_url usually ends in /v1) " if response.status == 404 else ""
        raise ProviderError.from_http(response.status, where + content.decode(errors="replace"), response.headers)

    async def _post(self, body: dict[str, Any]) -> tuple[aiohttp.ClientResponse, bytes]:
        # The runner limits calls and their time, so the session does neither.
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            headers=self._headers,
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        try:
            async with self._session.post(self._url, data=to_json(body), allow_redirects=False) as response:
                content = bytearray()
                while chunk := await response.content.readany():
                    content += chunk
                    if len(content) > LARGEST_BODY:
                        raise ProviderError("the reply is larger than 16 MB", "stop_episode")
                return response, bytes(content)
        except aiohttp.ClientConnectorError as error:
            raise ProviderError(
                f"cannot connect to {self._url}; check the server and base_url ({error.strerror})"
            ) from None
        except aiohttp.ClientError as error:
            raise ProviderError(f"the connection failed: {error}") from None

    async def close(self) -> None:
        """Close the connections."""
        if self._session:
            await self._session.close()


def _reply(content: bytes) -> Reply:
    try:
        data = json.loads(content)
        if (error := data.get("error")) and isinstance(code := error.get("code"), int):
            raise ProviderError.from_http(code, json.dumps(error))  # some gateways send their errors with a 200
        choice, usage = data["choices"][0], data.get("usage") or {}
        message, finish = choice["message"], choice.get("finish_reason")
        if finish == "content_filter":
            raise ProviderError("a content filter blocked the reply", "stop_episode")
        if finish in ("error", "abort") or not (finish or "content" in message):
            raise ValueError("the server did not complete it")
        text = message.get("content") or message.get("refusal") or ""
        return Reply(
            text="".join(part.get("text", "") for part in text) if isinstance(text, list) else text,
            reasoning=message.get("reasoning_content") or message.get("reasoning") or "",
            cut_off=finish == "length",
            usage=Usage(
                input_tokens=usage.get("prompt_tokens"),
                output_tokens=usage.get("completion_tokens"),
                reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
                model=data.get("model"),
            ),
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ProviderError(f"malformed reply: {content.decode(errors='replace')}") from None
