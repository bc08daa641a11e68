"""HTTP to one server: its proxy, its certificate, and what a failed connection has cost."""

import re
import ssl
import urllib.request
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_json
from yarl import URL

from ..format.record import Usage
from .faults import Lost, ProviderError
from .streams import Json, read_response

if TYPE_CHECKING:
    import aiohttp

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")


class Response(NamedTuple):
    """A response, read whole. The body of one that was streamed is parsed already."""

    status: int
    body: bytes | Json
    headers: Mapping[str, str]

    @property
    def text(self) -> str:
        """The body, as it would have come without streaming."""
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
        """Close them all."""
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
