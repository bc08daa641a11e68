"""HTTP to one server."""

import re
import urllib.request
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import aiohttp
from pydantic_core import to_json
from yarl import URL

from coopbench import ProviderError, Usage, read_response

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")


class Response(NamedTuple):
    """A response, read whole. The body of one that was streamed is parsed already."""

    status: int
    body: bytes | dict[str, Any]
    headers: Mapping[str, str]

    @property
    def text(self) -> str:
        """The body, as it would have come without streaming."""
        return (self.body if isinstance(self.body, bytes) else to_json(self.body)).decode(errors="replace")

    def fault(self, hint: str = "") -> ProviderError:
        """The error for a status other than 200."""
        return ProviderError.from_http(self.status, hint + self.text, self.headers)


class Server:
    """Posts to one address, over connections that it keeps. `key` is asked for only when a request is made."""

    def __init__(self, url: str, key: Callable[[], str | None]) -> None:
        self.url, self._key = URL(url), key
        self._keeps_connections = True
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        """By whether it keeps them."""

    async def post(self, body: Mapping[str, Any], headers: Mapping[str, str]) -> Response:
        """One request. Raises `ProviderError` if no whole response comes."""
        keeps = self._keeps_connections
        if keeps not in self._sessions:
            self._sessions[keeps] = self._new_session(keeps)
        try:
            posted = self._sessions[keeps].post(self.url, data=to_json(body), headers=headers, allow_redirects=False)
            async with posted as response:
                content_type = response.headers.get("Content-Type", "")
                content = await read_response(response.content.iter_any(), content_type, response.status)
                return Response(response.status, content, response.headers)
        except aiohttp.ClientConnectorCertificateError as error:
            cause = f"the certificate of {error.host} is not trusted; name its authority's file in SSL_CERT_FILE"
            raise ProviderError(f"{cause} ({error.certificate_error})", "stop_player") from None
        except aiohttp.ClientHttpProxyError as error:
            remedy = ProviderError.from_http(error.status, "").remedy
            raise ProviderError(f"the proxy did not connect to {self.url} (HTTP {error.status})", remedy) from None
        except aiohttp.ClientProxyConnectionError as error:
            raise ProviderError(f"cannot connect to the proxy {error.host}; check HTTPS_PROXY and NO_PROXY") from None
        except aiohttp.ClientConnectorError as error:
            cause = f"cannot connect to {self.url}; check the server and base_url ({error.strerror})"
            raise ProviderError(cause) from None
        except aiohttp.ClientError as error:
            # llama.cpp closes a connection after a stream, though it has said that it would keep it.
            self._keeps_connections = False
            was_sent = not isinstance(error.__cause__, aiohttp.ClientConnectionResetError)
            if keeps and not was_sent:
                return await self.post(body, headers)
            raise ProviderError(f"the connection failed: {error}", usage=Usage() if was_sent else None) from None

    async def look_up(self, url: str, question: Any = None) -> Any:
        """The JSON at another address of the server, by a connection of its own. It may raise anything."""
        method = "GET" if question is None else "POST"
        async with (
            self._new_session(keeps_connections=False) as session,
            session.request(method, url, json=question, allow_redirects=False) as response,
        ):
            return await response.json()

    async def close(self) -> None:
        """Close the connections."""
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _new_session(self, keeps_connections: bool) -> aiohttp.ClientSession:
        key = self._key()
        # The runner limits calls and their time, so the session does neither.
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=not keeps_connections),
            timeout=aiohttp.ClientTimeout(),
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=_proxy_for(self.url),  # `trust_env` would look it up again, in a thread, for every request
        )


def _proxy_for(url: URL) -> URL | None:
    """The one that the environment names, unless NO_PROXY exempts the host."""
    proxies = urllib.request.getproxies()
    named = proxies.get(url.scheme) or proxies.get("all")
    if not named or urllib.request.proxy_bypass(url.host_port_subcomponent or ""):
        return None
    proxy = URL(named if "://" in named else f"http://{named}")
    is_out_of_its_reach = _LOOPBACK.fullmatch(url.host or "") and not _LOOPBACK.fullmatch(proxy.host or "")
    return None if is_out_of_its_reach or proxy.scheme not in ("http", "https") else proxy
