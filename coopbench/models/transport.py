"""Calling a model's server, for every back end: when a call is streamed, and when a stream is believed.

A gateway drops a call that stays silent for long, while the model goes on and is billed. A stream prevents that. But
streams are where proxies and small servers go wrong, so we ask for one only where it is needed.
"""

import asyncio
import re
import ssl
import time
import urllib.request
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_json
from yarl import URL

from ..contracts.answer_line import split_reasoning
from ..contracts.asking import Illegal
from ..contracts.player import Player, Reply, Request, ServerOptions
from ..errors import log
from ..format.record import Usage
from .completions import read_completion
from .faults import Lost, ProviderError, seconds_to_wait
from .streams import BROKE_OFF, Json, read_response

if TYPE_CHECKING:
    import aiohttp

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")

GATEWAY_TIMEOUTS = (408, 504, 524, 598)
SHORTEST_GATEWAY = 25
"""Seconds. A server error that comes later may be a gateway's time-out under another status."""
AT_ONCE = 0.2
"""Seconds. A connection that is lost sooner was not dropped for its silence."""

_NEEDS_ITS_REASONING = re.compile("kimi|deepseek|mimo|minimax", re.I)


class Response(NamedTuple):
    """A response, read whole. The body of one that was streamed is parsed already."""

    status: int
    body: bytes | Json
    headers: Mapping[str, str]

    @property
    def text(self) -> str:
        return (self.body if isinstance(self.body, bytes) else to_json(self.body)).decode(errors="replace")

    def refuses(self, field: str) -> bool:
        """Whether the server has turned the request down, and names this field."""
        return self.status in (400, 404, 422, 501) and re.search(rf"(?i)\b{field}", self.text) is not None


class Connections:
    """They are kept between calls, until it drops one."""

    def __init__(self) -> None:
        self._keeps = True
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        """By whether it keeps them."""

    async def post(self, url: URL, body: Json | bytes, headers: Mapping[str, str]) -> Response:
        """One request. Raises `ProviderError` if no whole response comes."""
        import aiohttp

        keeps, data = self._keeps, body if isinstance(body, bytes) else to_json(body)
        if keeps not in self._sessions:
            self._sessions[keeps] = _new_session(url, keeps)
        try:
            async with self._sessions[keeps].post(url, data=data, headers=headers, allow_redirects=False) as response:
                content_type = response.headers.get("Content-Type", "")
                content = await read_response(response.content.iter_any(), content_type, response.status)
                return Response(response.status, content, response.headers)
        except aiohttp.ClientConnectorCertificateError as error:
            cause = f"the certificate of {error.host} is not trusted; name its authority's file in SSL_CERT_FILE"
            raise ProviderError(f"{cause} ({error.certificate_error})", "stop_player") from None
        except aiohttp.ClientHttpProxyError as error:
            remedy = ProviderError.from_http(error.status, "").remedy
            raise ProviderError(f"the proxy did not connect to {url.host} (HTTP {error.status})", remedy) from None
        except aiohttp.ClientProxyConnectionError as error:
            raise ProviderError(f"cannot connect to the proxy {error.host}; check HTTPS_PROXY and NO_PROXY") from None
        except aiohttp.ClientConnectorError as error:
            cause = f"cannot connect to {url.with_query(None)}; check the server and base_url ({error.strerror})"
            raise ProviderError(cause) from None
        except aiohttp.ClientError as error:
            # llama.cpp closes a connection after a stream, though it has said that it would keep it.
            self._keeps = False
            if not isinstance(error.__cause__, aiohttp.ClientConnectionResetError):
                raise Lost(f"the connection failed: {error}", usage=Usage()) from None
            if keeps:  # nothing was sent
                return await self.post(url, body, headers)
            raise ProviderError(f"the connection failed: {error}") from None

    async def look_up(self, url: str, headers: Mapping[str, str], question: Any = None) -> Any:
        """The JSON at another address of the server, by a connection of its own. It may raise anything."""
        method = "GET" if question is None else "POST"
        async with (
            _new_session(URL(url), keeps_connections=False) as session,
            session.request(method, url, json=question, headers=headers, allow_redirects=False) as response,
        ):
            return await response.json()

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


def _new_session(url: URL, keeps_connections: bool) -> "aiohttp.ClientSession":
    import aiohttp

    trusted = _authorities() if url.scheme == "https" else True
    # The runner limits calls and their time, so the session does neither.
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, force_close=not keeps_connections, ssl=trusted),
        timeout=aiohttp.ClientTimeout(),
        headers={"Content-Type": "application/json"},
        cookie_jar=aiohttp.DummyCookieJar(),
        proxy=_proxy_for(url),  # `trust_env` would look it up again, in a thread, for every request
    )


def _authorities() -> ssl.SSLContext:
    """The system's, or those of SSL_CERT_FILE; and certifi's, since Python on macOS may have none of its own."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _proxy_for(url: URL) -> URL | None:
    """The one that the environment names, unless NO_PROXY exempts the host."""
    proxies = urllib.request.getproxies()
    named = proxies.get(url.scheme) or proxies.get("all")
    if not named or urllib.request.proxy_bypass(url.host_port_subcomponent or ""):
        return None
    proxy = URL(named if "://" in named else f"http://{named}")
    is_out_of_its_reach = _LOOPBACK.fullmatch(url.host or "") and not _LOOPBACK.fullmatch(proxy.host or "")
    return None if is_out_of_its_reach or proxy.scheme not in ("http", "https") else proxy


class ServerPlayer(Player):
    """A model that is called over HTTP. Its `reply` is to `post` a request, and `read` the response.

    A provider's own API is streamed from the start. A server that the user names is not, until a call has been cut.
    """

    def __init__(self, model: str, options: ServerOptions, is_providers_own: bool = False) -> None:
        self.model, self.options, self.connections = model, options, Connections()
        chosen = options.extra.get("stream")
        self._may_stream = chosen is not False
        self._streams = is_providers_own if chosen is None else self._may_stream
        self._has_been_cut = self._has_streamed_usage = False
        self._longest_silence = AT_ONCE
        """Seconds, of the calls that got through without a stream."""
        self._doubted: set[tuple[str, int, int]] = set()
        """The moves whose streamed reply could not be read, and which are now to be asked for without a stream."""
        self._is_cleared = False
        """Whether such a call has shown that the model itself writes replies that cannot be read."""
        self.sends_reasoning = bool(_NEEDS_ITS_REASONING.search(model))
        self._was_told_of_reasoning = False

    def require_key(self) -> None:
        """That which `api_key_env` names."""
        self.options.key()

    async def close(self) -> None:
        """Close its connections."""
        await self.connections.close()

    def messages(self, request: Request) -> list[Any]:
        """Those to send: with the seat's own earlier reasoning, if the model or its server requires that."""
        return request.messages_with_reasoning() if self.sends_reasoning else request.messages

    async def post(self, request: Request, url: URL, body: Json | bytes, headers: Mapping[str, str]) -> Response:
        """One call. Raises `ProviderError` if no whole response comes. Bytes, as of a signed body, go as they are."""
        wants_stream = self._streams and _move_of(request) not in self._doubted
        streamed = _as_stream(url, body) if wants_stream and isinstance(body, dict) else None
        if streamed is None:
            return await self._post_plainly(request, url, body, headers)
        try:
            response = await self.connections.post(*streamed, headers)
        except ProviderError as fault:
            if fault.usage and not isinstance(fault, Lost):  # the stream was malformed
                self._doubted.add(_move_of(request))
            raise
        if not response.refuses("stream"):
            return response
        response = await self._post_plainly(request, url, body, headers)
        if response.status == 200:  # an error that merely echoes the request names the field too
            self._may_stream = self._streams = False
        return response

    def read(self, request: Request, response: Response, hint: str = "") -> Reply:
        """The reply in a response. Raises `ProviderError` if there is none, with the `hint` before an HTTP error."""
        if response.status != 200:
            fault = ProviderError.from_http(response.status, hint + response.text, response.headers)
            if fault.remedy in ("refused", "stop_player") and response.refuses("reasoning_content"):
                if not self._was_told_of_reasoning:  # only once, since calls that set out together are refused together
                    self.sends_reasoning, self._was_told_of_reasoning = not self.sends_reasoning, True
                fault.remedy = "resend"
            raise fault
        try:
            reply = read_completion(response.body, answers=self.options.answers)
        except ProviderError as fault:
            fault.retry_after = fault.retry_after or seconds_to_wait(response.headers)
            if isinstance(response.body, dict) and not response.body.get("error") and fault.remedy == "retry":
                self._doubted.add(_move_of(request))
            raise
        if _move_of(request) in self._doubted:  # a server that streams even so has no better way to be asked
            self._doubted.remove(_move_of(request))
            # Where streams went on in doubt, each of the model's own slips would get a free try.
            if _can_be_read(reply, request):
                self._stop_streaming("may have spoilt a reply")
            else:
                self._is_cleared = True
        elif isinstance(response.body, dict):
            self._check_stream(request, reply, broke_off=BROKE_OFF in response.body)
        return reply

    async def _post_plainly(
        self, request: Request, url: URL, body: Json | bytes, headers: Mapping[str, str]
    ) -> Response:
        start = time.monotonic()
        try:
            response = await self.connections.post(url, body, headers)
        except asyncio.CancelledError:  # by the runner's time-out
            self._note_cut(request)
            raise
        except Lost:
            # A gateway's patience is longer than any call that has got through.
            if time.monotonic() - start > self._longest_silence:
                self._note_cut(request)
            raise
        waited = time.monotonic() - start
        if response.status == 200:
            self._longest_silence = max(self._longest_silence, waited)
        elif response.status in GATEWAY_TIMEOUTS or (response.status >= 500 and waited > SHORTEST_GATEWAY):
            self._note_cut(request)
            fault = ProviderError.from_http(response.status, response.text, response.headers)
            if self._streams and fault.remedy == "retry":
                fault.remedy = "resend"
            raise fault
        return response

    def _note_cut(self, request: Request) -> None:
        self._streams, self._has_been_cut = self._may_stream, True
        self._doubted.discard(_move_of(request))

    def _check_stream(self, request: Request, reply: Reply, broke_off: bool) -> None:
        if reply.usage and reply.usage.input_tokens:
            self._has_streamed_usage = True
        elif not (self._has_streamed_usage or broke_off):
            self._stop_streaming("has no token counts")
        if not (self._is_cleared or reply.cut_off or _can_be_read(reply, request)):
            self._doubted.add(_move_of(request))
            cause = "a streamed reply could not be read, so it is asked for again without a stream"
            raise ProviderError(cause, "resend", usage=reply.usage)

    def _stop_streaming(self, why: str) -> None:
        if self._streams and not self._has_been_cut:
            log.warning("a server's stream %s, so its calls are not streamed unless a gateway cuts one", why)
            self._streams = False


def _move_of(request: Request) -> tuple[str, int, int]:
    return request.episode, request.seat, request.move


def _can_be_read(reply: Reply, request: Request) -> bool:
    try:
        request.parse(split_reasoning(reply.text)[1])
    except Illegal:
        return False
    return True


def _as_stream(url: URL, body: Json) -> tuple[URL, Json] | None:
    """The same request for a stream; None if its API is none of those whose streams we join."""
    if url.path.endswith("/chat/completions"):
        return url, {"stream_options": {"include_usage": True}} | body | {"stream": True}
    if url.path.endswith(("/responses", "/messages", "/api/chat")):
        return url, body | {"stream": True}
    if url.path.endswith(":generateContent"):
        path = url.raw_path.replace(":generateContent", ":streamGenerateContent")
        return url.with_path(path, encoded=True, keep_query=True).update_query(alt="sse"), body
    return None
