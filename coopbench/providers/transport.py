"""Calling a model's server, for every back end: when a call is streamed, and when a stream is believed.

A gateway drops a call that stays silent for long, while the model goes on and is billed. A stream prevents that. But
streams are where proxies and small servers go wrong, so we ask for one only where it is needed.
"""

import asyncio
import re
import time
from collections.abc import Mapping
from typing import Any

from yarl import URL

from ..contracts.asking import Illegal
from ..contracts.player import Reply, Request, ServerOptions
from ..errors import log
from ..readers.reasoning import split_reasoning
from .completions import read_completion
from .connections import Connections, Response
from .faults import Lost, ProviderError, seconds_to_wait
from .streams import BROKE_OFF, Json

GATEWAY_TIMEOUTS = (408, 504, 524, 598)
SHORTEST_GATEWAY = 25
"""Seconds. A server error that comes later may be a gateway's time-out under another status."""
AT_ONCE = 0.2
"""Seconds. A connection that is lost sooner was not dropped for its silence."""

_NEEDS_ITS_REASONING = re.compile("kimi|deepseek|mimo|minimax", re.I)


class Transport:
    """One player's calls: `post` each, and `read` its response.

    A provider's own API is streamed from the start. A server that the user names is not, until a call has been cut.
    """

    def __init__(self, model: str, options: ServerOptions, is_providers_own: bool = False) -> None:
        self.connections = Connections()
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
                self._change_reasoning()
                fault.remedy = "resend"
            raise fault
        try:
            reply = read_completion(response.body)
        except ProviderError as fault:
            fault.retry_after = fault.retry_after or seconds_to_wait(response.headers)
            if isinstance(response.body, dict) and not response.body.get("error") and fault.remedy == "retry":
                self._doubted.add(_move_of(request))
            raise
        if _move_of(request) in self._doubted:  # a server that streams even so has no better way to be asked
            self._doubted.remove(_move_of(request))
            self._judge_streams(is_to_blame=_can_be_read(reply, request))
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

    def _change_reasoning(self) -> None:
        """Only once, since calls that set out together are refused together."""
        if not self._was_told_of_reasoning:
            self.sends_reasoning, self._was_told_of_reasoning = not self.sends_reasoning, True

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

    def _judge_streams(self, is_to_blame: bool) -> None:
        """Where streams went on in doubt, each of the model's own slips would get a free try."""
        if is_to_blame:
            self._stop_streaming("may have spoilt a reply")
        else:
            self._is_cleared = True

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
