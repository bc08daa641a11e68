"""HTTP to one server."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import aiohttp
from pydantic_core import to_json
from yarl import URL

from coopbench import ProviderError

LARGEST_BODY = 16_000_000


class Response(NamedTuple):
    """A response, read whole."""

    status: int
    body: bytes
    headers: Mapping[str, str]

    def fault(self, hint: str = "") -> ProviderError:
        """The error for a status other than 200."""
        return ProviderError.from_http(self.status, hint + self.body.decode(errors="replace"), self.headers)


class Server:
    """Posts to one address, over connections that it keeps. `key` is asked for only when a request is made."""

    def __init__(self, url: str, key: Callable[[], str | None]) -> None:
        self.url, self._key = URL(url), key
        self._session: aiohttp.ClientSession | None = None

    async def post(self, body: Mapping[str, Any]) -> Response:
        """One request. Raises `ProviderError` if no response comes."""
        self._session = self._session or self._new_session()
        try:
            async with self._session.post(self.url, data=to_json(body), allow_redirects=False) as response:
                content = bytearray()
                while not response.content.at_eof():
                    content += await response.content.readany()
                    if len(content) > LARGEST_BODY:
                        raise ProviderError("the reply is larger than 16 MB", "stop_episode")
                return Response(response.status, bytes(content), response.headers)
        except aiohttp.ClientConnectorError as error:
            cause = f"cannot connect to {self.url}; check the server and base_url ({error.strerror})"
            raise ProviderError(cause) from None
        except aiohttp.ClientError as error:
            raise ProviderError(f"the connection failed: {error}") from None

    async def look_up(self, url: str) -> Any:
        """The JSON at another address of the server, by a connection of its own. It may raise anything."""
        async with self._new_session() as session, session.get(url, allow_redirects=False) as response:
            return await response.json()

    async def close(self) -> None:
        """Close the connections."""
        if self._session:
            await self._session.close()
            self._session = None

    def _new_session(self) -> aiohttp.ClientSession:
        key = self._key()
        # The runner limits calls and their time, so the session does neither.
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
