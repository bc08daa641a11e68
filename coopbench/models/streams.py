"""Joining a streamed response into one body, which says what the same call would have said without streaming."""

import re
from collections import defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from ..format.record import Usage
from .completions import parsed_json
from .dialects import GEMINI_FIELDS, NO_ENDING, as_completion, tool_calls
from .faults import Lost, ProviderError

Json = dict[str, Any]
LARGEST_REPLY = 16_000_000
LARGEST_STREAM = 256_000_000
"""Bytes. Each token of a stream comes in an envelope of a few hundred."""
BROKE_OFF = "broke_off"
"""A field of a body whose stream did not say that it was over, and so may have lost its usage."""
_FIELD = re.compile(rb"\s*(data|event|error|id|retry)?:")

on_progress: ContextVar[Callable[[], None]] = ContextVar("on_progress")
"""Set by the runner for each call, whose time-out starts again whenever more of the reply comes."""


async def read_response(chunks: AsyncIterable[bytes], content_type: str, status: int = 200) -> bytes | Json:
    """A response's body, for `read_completion`. Events are joined; anything else is returned as it came.

    Raises `ProviderError` for a stream that breaks off or cannot be read.
    """
    body, rest = b"", aiter(chunks)
    if status == 200 and ("event-stream" in content_type or "ndjson" in content_type):
        return await _Stream().read(body, rest)
    async for chunk in rest:
        body += chunk
        if status == 200 and _FIELD.match(body):  # it is mislabelled
            return await _Stream().read(body, rest)
        _require_within(len(body), LARGEST_REPLY)
    return body


def _require_within(size: int, most: int) -> None:
    if size > most:
        raise ProviderError(f"the response is larger than {most // 10**6} MB", "stop_episode", usage=Usage())


class _Stream:
    """Server-sent events, or lines of JSON. The first event says which API's they are."""

    def __init__(self) -> None:
        self._rest, self._size = b"", 0
        self._joiner: _Chat | _Responses | _Anthropic | None = None
        self._error: Any = None
        self._stray: list[bytes] = []
        """Lines that are no events. Gemini writes an error so."""
        self._is_done = False

    async def read(self, start: bytes, rest: AsyncIterator[bytes]) -> Json:
        """Up to the stream's own end, after which a server may leave the connection open."""
        try:
            self._feed(start)
            while not self._is_done and (chunk := await anext(rest, None)) is not None:
                self._feed(chunk)
            self._feed(b"\n")
            return self._body()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ProviderError(f"malformed stream ({type(error).__name__}: {error})", usage=Usage()) from None
        except Exception:
            if not (self._error or (self._joiner and self._joiner.has_ended)):
                raise
            return self._body()

    def _feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        _require_within(self._size, LARGEST_STREAM)
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        _require_within(len(self._rest), LARGEST_REPLY)
        before = self._joiner.pieces if self._joiner else 0
        for line in filter(None, map(bytes.rstrip, lines)):
            self._hear(line)
        # What only keeps the line open is no progress.
        if self._joiner and self._joiner.pieces > before and (progress := on_progress.get(None)):
            progress()

    def _hear(self, line: bytes) -> None:
        field, _, data = line.partition(b":")
        data = data.strip()
        if data == b"[DONE]":
            self._is_done = True
        elif field == b"error":
            self._add({"error": parsed_json(data) if data.startswith(b"{") else data.decode(errors="replace")})
        elif field == b"data" and data and not data.startswith(b":"):
            self._add(parsed_json(data))
        elif line.startswith(b"{") and line.endswith(b"}"):
            self._add(parsed_json(line))
        elif not _FIELD.match(line):
            self._stray.append(line)

    def _add(self, event: Json) -> None:
        if event.get("error") or event.get("type") == "error":
            self._error = event.get("error") or event
        self._is_done |= event.get("type") in ("response.completed", "message_stop") or event.get("done") is True
        self._joiner = self._joiner or _joiner_for(event)
        if self._joiner:
            self._joiner.add(event)

    def _body(self) -> Json:
        if self._stray and not (self._error or self._is_done):
            with suppress(ValueError):  # or it is an event that broke off
                self._error = parsed_json(b"".join(self._stray))["error"]
        if self._error:
            return (self._joiner.body() if self._joiner else {}) | {"error": self._error}
        if not (self._joiner and (self._joiner.has_ended or self._is_done)):
            raise Lost("the stream broke off before the reply ended", usage=Usage())
        return self._joiner.body() | ({} if self._is_done else {BROKE_OFF: True})


class _Joiner:
    """Each API's own has `add`, for an event, and `body`. `texts` has the pieces of each field, as they came."""

    def __init__(self) -> None:
        self.has_ended = False
        self.head: Json = {}
        self.pieces = 0
        self.texts: defaultdict[str, list[str]] = defaultdict(list)

    def extend(self, field: str, piece: str | None) -> None:
        if piece:
            self.texts[field].append(piece)
            self.pieces += 1

    def joined(self) -> dict[str, str]:
        return {field: "".join(pieces) for field, pieces in self.texts.items()}


class _Chat(_Joiner):
    def __init__(self) -> None:
        super().__init__()
        self._choice: Json = {}
        self._parts: list[Any] = []
        """The content, which some servers send as typed parts among the pieces of text."""
        self._arguments: list[Any] = []

    def add(self, event: Json) -> None:
        self.head |= {field: value for field, value in event.items() if value}
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                self._add_choice(choice)

    def _add_choice(self, choice: Json) -> None:
        for field, piece in (choice.get("delta") or {}).items():
            if field == "content" and piece:
                self._parts += [piece] if isinstance(piece, str) else piece
                self.pieces += 1
            elif field in ("reasoning", "reasoning_content", "refusal"):
                self.extend(field, piece)
            elif field == "tool_calls" and piece:
                self._arguments += [call.get("function", {}).get("arguments") or "" for call in piece]
                self.pieces += 1
        if choice.get("finish_reason") or choice.get("error"):
            self._choice, self.has_ended = choice, True

    def body(self) -> Json:
        is_plain = all(isinstance(part, str) for part in self._parts)
        content = "".join(self._parts) if is_plain else self._parts
        message = {"content": content, **self.joined(), **tool_calls(self._arguments)}
        return {"usage": self._choice.get("usage"), **self.head, "choices": [{**self._choice, "message": message}]}


class _Responses(_Joiner):
    """Its last event holds the whole response. The pieces show only how far one that fails had got."""

    def add(self, event: Json) -> None:
        if event.get("type", "").endswith((".delta", ".added")):
            self.extend("text", str(event.get("delta") or " "))
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            self.head, self.has_ended = event["response"], True

    def body(self) -> Json:
        if self.has_ended and self.head.get("status") != "failed":
            return self.head
        return self.head | {"output": [{"type": "reasoning", "content": [self.joined()]}]}


class _Anthropic(_Joiner):
    def add(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "message_start":
            self.head = event["message"]
            self.head.get("usage", {}).pop("output_tokens", None)  # only the last event has the true count
        elif kind in ("content_block_start", "content_block_delta"):
            part = event.get("delta") or event["content_block"]
            for field in part.keys() & {"text", "thinking"}:
                self.extend(field, part[field])
            self.extend("input", part.get("partial_json"))
        elif kind == "message_delta":
            counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
            self.head |= {**event["delta"], "usage": self.head.get("usage", {}) | counts}
            self.has_ended = True

    def body(self) -> Json:
        return self.head | {"content": [{"type": field, field: text} for field, text in self.joined().items()]}


class _WholeResponses(_Chat):
    """Gemini and Ollama send each piece in the form of a whole response."""

    def add(self, event: Json) -> None:
        completion = dict(as_completion(event) or {})
        for choice in completion.get("choices", ()):
            choice["delta"] = choice["message"]
            if choice["finish_reason"] == NO_ENDING:
                del choice["finish_reason"]
            if not any(map(completion["usage"].get, ("prompt_tokens", "completion_tokens"))):
                del completion["usage"]
        super().add(completion)


def _joiner_for(event: Json) -> _Chat | _Responses | _Anthropic | None:
    kind = event.get("type", "")
    if "choices" in event:
        return _Chat()
    if kind.startswith("response."):
        return _Responses()
    if kind == "message_start":
        return _Anthropic()
    return _WholeResponses() if event.keys() & GEMINI_FIELDS or "done" in event else None
