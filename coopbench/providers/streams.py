"""Joining a streamed response into the body that the same call would have had without streaming.

Gateways drop a call that stays silent for long, while the model goes on and is billed. So calls are streamed.
"""

from collections import defaultdict
from collections.abc import AsyncIterable, Callable
from contextvars import ContextVar
from typing import Any

from ..format.record import Usage
from .completions import parsed_json
from .faults import ProviderError

Json = dict[str, Any]
LARGEST_REPLY = 16_000_000
LARGEST_STREAM = 256_000_000
"""Bytes. Each token of a stream comes in an envelope of a few hundred."""

on_progress: ContextVar[Callable[[], None]] = ContextVar("on_progress")
"""Set by the runner for each call, whose time-out starts again whenever more of the reply comes."""


async def read_response(chunks: AsyncIterable[bytes], content_type: str, status: int = 200) -> bytes | Json:
    """A response's body, for `read_completion`. Events are joined; anything else is returned as it came.

    Raises `ProviderError` for a stream that breaks off or cannot be read.
    """
    if status != 200 or not ("event-stream" in content_type or "ndjson" in content_type):
        body = bytearray()
        async for chunk in chunks:
            body += chunk
            _require_within(len(body), LARGEST_REPLY)
        return bytes(body)
    stream, progress = _Stream(), on_progress.get(None)
    try:
        async for chunk in chunks:
            if stream.feed(chunk) and progress:
                progress()
        return stream.body()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ProviderError(f"malformed stream ({type(error).__name__}: {error})", usage=Usage()) from None
    except Exception:
        if not stream.is_whole:
            raise
        return stream.body()  # the connection failed, but only after the reply and its usage had come


def _require_within(size: int, most: int) -> None:
    if size > most:
        raise ProviderError(f"the response is larger than {most // 10**6} MB", "stop_episode", usage=Usage())


class _Stream:
    """Server-sent events, or lines of JSON. The first event says which API's they are."""

    def __init__(self) -> None:
        self._rest, self._size = b"", 0
        self._joiner: _Joiner | None = None
        self._error: Any = None

    def feed(self, chunk: bytes) -> bool:
        """Take more bytes, and say whether the reply has grown. What only keeps the line open does not count."""
        self._size += len(chunk)
        _require_within(self._size, LARGEST_STREAM)
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        _require_within(len(self._rest), LARGEST_REPLY)
        before = self._joiner.pieces if self._joiner else 0
        for line in filter(None, lines):
            if line.startswith((b"data:", b"{")):
                self._hear(line.removeprefix(b"data:").strip())
        return self._joiner is not None and self._joiner.pieces > before

    @property
    def is_whole(self) -> bool:
        return self._joiner is not None and self._joiner.has_ended and not self._rest

    def body(self) -> Json:
        if self._rest:
            self.feed(b"\n")
        body = self._joiner.body() if self._joiner else {}
        if self._error:
            return body | {"error": self._error}
        if not (self._joiner and self._joiner.has_ended):
            raise ProviderError("the stream broke off before the reply ended", usage=Usage())
        return body

    def _hear(self, data: bytes) -> None:
        if data == b"[DONE]":
            if self._joiner:
                self._joiner.has_ended = True
        elif data:
            event = parsed_json(data)
            if event.get("error") or event.get("type") == "error":
                self._error = event.get("error") or event
            if self._joiner is None:
                self._joiner = _joiner_for(event)
            if self._joiner:
                self._joiner.add(event)


class _Joiner:
    """Gathers one API's events. `texts` has the pieces of each field that comes a little at a time."""

    def __init__(self) -> None:
        self.has_ended = False
        self.head: Json = {}
        self.pieces = 0
        self.texts: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, event: Json) -> None:
        raise NotImplementedError

    def body(self) -> Json:
        return self.head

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
        if choice.get("finish_reason") or choice.get("error"):
            self._choice, self.has_ended = choice, True

    def body(self) -> Json:
        is_plain = all(isinstance(part, str) for part in self._parts)
        message = {"content": "".join(self._parts) if is_plain else self._parts, **self.joined()}
        return {"usage": self._choice.get("usage"), **self.head, "choices": [{**self._choice, "message": message}]}


class _Responses(_Joiner):
    """Its last event holds the whole response."""

    def add(self, event: Json) -> None:
        self.pieces += event.get("type", "").endswith((".delta", ".added"))
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            self.head, self.has_ended = event["response"], True


class _Anthropic(_Joiner):
    def add(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "message_start":
            self.head = event["message"]
        elif kind in ("content_block_start", "content_block_delta"):
            part = event.get("delta") or event["content_block"]
            for field in part.keys() & {"text", "thinking"}:
                self.extend(field, part[field])
        elif kind == "message_delta":
            counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
            self.head |= {**event["delta"], "usage": self.head.get("usage", {}) | counts}
            self.has_ended = True

    def body(self) -> Json:
        return self.head | {"content": [{"type": field, field: text} for field, text in self.joined().items()]}


class _Gemini(_Joiner):
    def __init__(self) -> None:
        super().__init__()
        self._candidate: Json = {}

    def add(self, event: Json) -> None:
        self.head |= event
        for candidate in (event.get("candidates") or ())[:1]:
            self._candidate |= candidate
            for part in (candidate.get("content") or {}).get("parts") or ():
                self.extend("thought" if part.get("thought") else "said", part.get("text"))
        self.has_ended = "finishReason" in self._candidate or "blockReason" in self.head.get("promptFeedback", ())

    def body(self) -> Json:
        if not self._candidate:
            return self.head
        parts = [{"text": text, "thought": field == "thought"} for field, text in self.joined().items()]
        return self.head | {"candidates": [self._candidate | {"content": {"role": "model", "parts": parts}}]}


class _Ollama(_Joiner):
    def add(self, event: Json) -> None:
        self.head, self.has_ended = event, bool(event.get("done"))
        message = event.get("message") or {}
        for field in "content", "thinking":
            self.extend(field, message.get(field))

    def body(self) -> Json:
        return self.head | {"message": self.joined()}


def _joiner_for(event: Json) -> _Joiner | None:
    kind = event.get("type", "")
    if "choices" in event:
        return _Chat()
    if kind.startswith("response."):
        return _Responses()
    if kind == "message_start":
        return _Anthropic()
    if event.keys() & {"candidates", "promptFeedback", "usageMetadata"}:
        return _Gemini()
    return _Ollama() if "done" in event else None
