"""One call as it goes over HTTP, beneath litellm.

litellm turns unknown endings into "stop", fills in missing usage, glues messages together, and gives a dropped
connection, a bad certificate and a 500 one error. Its own streams lose still more. So it makes the request, and we
send that as a stream and keep what comes back. It has no hook that reaches all its providers, but they all send
through httpx, whose `send` is wrapped here. Requests that are not made within `Wire.tapped` pass untouched.
"""

import json
import re
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial, wraps
from importlib import import_module
from typing import Any

import aiohttp

from coopbench import ProviderError, Usage, read_response

Json = dict[str, Any]
Send = Callable[..., Awaitable[Any]]
_HEADERS_OF_THE_BODY = ("content-length", "content-type", "content-encoding", "transfer-encoding")
_CONVERSATION_FIELDS = {"messages", "input", "contents", "prompt", "inputs"}
_current: ContextVar["Wire | None"] = ContextVar("wire", default=None)


class Wire:
    """What came of one call: a `fault`, or a `body`; or neither, if litellm did not get as far as sending it."""

    def __init__(self, streams: bool) -> None:
        self.streams = streams
        """Whether to ask for a stream. It is turned off if the server refuses one, or leaves the usage out of it."""
        self.fault: ProviderError | None = None
        self.body: Json | None = None
        self._is_lost = False

    @contextmanager
    def tapped(self) -> Iterator[None]:
        """Take over the requests for a completion that this task makes."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    async def send(self, httpx: Any, send: Send, request: Any) -> Any:
        """The response that litellm would have had to its request, which asked for no stream."""
        if self._is_lost and self.fault:
            raise self.fault  # litellm tries again by itself, and that would be billed and not counted
        try:
            response, content = await self._exchange(httpx, send, request)
        except Exception as error:
            self.fault, self._is_lost = _fault(error), True
            raise self.fault from None
        text = content.decode(errors="replace")
        if response.status_code == 200:
            self.fault, self.body = _parsed(text)
        else:
            self.fault = ProviderError.from_http(response.status_code, text, response.headers)
            self._is_lost = self.fault.usage is not None
        headers = _about_json(response.headers)
        return httpx.Response(response.status_code, headers=headers, content=text.encode(), request=request)

    async def _exchange(self, httpx: Any, send: Send, request: Any) -> tuple[Any, bytes]:
        streamed = _as_stream(httpx, request) if self.streams else None
        if streamed is None:
            return await self._whole(send, request)
        response, content = await self._whole(send, streamed)
        if response.status_code in (400, 404, 422, 501) and re.search(rb"(?i)\bstream", content):
            response, content = await self._whole(send, request)
            self.streams = response.status_code != 200  # an error that only echoes the request names the field too
        return response, content

    async def _whole(self, send: Send, request: Any) -> tuple[Any, bytes]:
        response = await send(request, stream=True)
        try:
            content_type = response.headers.get("content-type", "")
            body = await read_response(response.aiter_bytes(), content_type, response.status_code)
        finally:
            await response.aclose()
        if isinstance(body, bytes):
            return response, body
        if "choices" in body and not (body.get("usage") or body.get("error")):
            self.streams = False
        return response, json.dumps(body).encode()


def _as_stream(httpx: Any, request: Any) -> Any:
    """The same request for a stream; None if its API is none of those whose streams we join, or if it is signed."""
    url, body = request.url, json.loads(request.content)
    if request.headers.get("authorization", "").startswith("AWS4"):
        return None
    if url.path.endswith("/chat/completions"):
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    elif url.path.endswith(("/responses", "/messages")):
        body |= {"stream": True}
    elif url.path.endswith(":generateContent"):
        path = url.path.replace(":generateContent", ":streamGenerateContent")
        url = url.copy_with(path=path).copy_add_param("alt", "sse")
    else:
        return None
    headers = _about_json(request.headers)
    return httpx.Request("POST", url, headers=headers, content=json.dumps(body), extensions=request.extensions)


def _about_json(headers: Any) -> list[tuple[str, str]]:
    """The same headers, for a new body."""
    kept = [(name, value) for name, value in headers.multi_items() if name not in _HEADERS_OF_THE_BODY]
    return [*kept, ("content-type", "application/json")]


def _parsed(text: str) -> tuple[ProviderError | None, Json | None]:
    with suppress(ValueError, RecursionError):
        body = json.loads(text)
        return None, body if isinstance(body, dict) else {}
    return ProviderError(f"malformed reply: {text[:1000]}", usage=Usage()), None


def _fault(error: BaseException) -> ProviderError:
    """Only a call that never had a connection is known to have cost nothing."""
    if isinstance(error, ProviderError):
        return error
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            remedy = "name its authority's file in SSL_CERT_FILE"
            return ProviderError(f"the server's certificate is not trusted; {remedy} ({cause})", "stop_player")
    for cause in causes:
        if isinstance(cause, aiohttp.ClientHttpProxyError):
            remedy_for_status = ProviderError.from_http(cause.status, "").remedy
            return ProviderError(f"the proxy did not connect (HTTP {cause.status})", remedy_for_status)
        is_from_httpcore = type(cause).__module__.startswith("httpcore") and type(cause).__name__ == "ConnectError"
        if isinstance(cause, aiohttp.ClientConnectorError) or is_from_httpcore:
            return ProviderError(f"cannot connect; check the network, base_url and any proxy ({cause})")
    return ProviderError(f"the connection failed: {error or type(error).__name__}", usage=Usage())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _asks_for_a_completion(request: Any) -> bool:
    """And not for a token or a listing."""
    with suppress(Exception):
        return request.method == "POST" and bool(json.loads(request.content).keys() & _CONVERSATION_FIELDS)
    return False


def _tap(httpx: Any) -> None:
    send = httpx.AsyncClient.send

    @wraps(send)
    async def tapped(client: Any, request: Any, **options: Any) -> Any:
        wire = _current.get()
        if wire is None or options.get("stream") or not _asks_for_a_completion(request):
            return await send(client, request, **options)
        return await wire.send(httpx, partial(send, client, **options), request)

    httpx.AsyncClient.send = tapped


for _library in "httpx", "httpx2":  # OpenAI's client uses the second from its version 3 on
    with suppress(ImportError):
        _tap(import_module(_library))
