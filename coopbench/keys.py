"""Keeping keys out of files and logs."""

import os
import re
from collections.abc import Callable
from typing import Any

from .text import printable

LONGEST_MESSAGE = 400
_SECRET_VARIABLE = re.compile("KEY|TOKEN(?!IZER)|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"(^|[._-])(api_?key|key|key_id|(access|auth)?token|secret|password|auth|authorization|credentials?|cookie)$"
)
_SECRET_VALUE = re.compile(r"(?:Bearer|Basic) \S{8}|sk-[\w-]{16}")
_ADDRESS = re.compile(r"https?://[\w.:-]+(/v\d)?/?")
_SHORTEST = 6


def safe_message(text: str) -> str:
    """One short, printable line, with each key from the environment replaced by its variable's name."""
    return printable(" ".join(redactor()(text).split()))[:LONGEST_MESSAGE]


def redactor(spare_words: bool = False) -> Callable[[str], str]:
    """A function that replaces the keys now in the environment by their variables' names, however they are escaped.

    `spare_words` leaves a value that is only a word, such as the key "unused", since it may be a move in a game.
    """
    patterns = [
        (re.compile("".join(map(_any_spelling, value))), f"${name}".replace("\\", ""))
        for name, value in _keys().items()
        if not (spare_words and _is_word(value))
    ]

    def redact(text: str) -> str:
        for pattern, name in patterns:
            text = pattern.sub(name, text)
        return text

    return redact


def redacted(value: Any, redact: Callable[[str], str]) -> Any:
    """A JSON value with each of its texts redacted."""
    if isinstance(value, dict):
        return {redact(name): redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list):
        return [redacted(each, redact) for each in value]
    return redact(value) if isinstance(value, str) else value


def holds_secret(value: object) -> bool:
    """Whether a player's options hold a key: under a telling name, in a telling form, or from the environment."""
    if isinstance(value, dict):
        return any(_is_secret_field(str(name)) or holds_secret(each) for name, each in value.items())
    if isinstance(value, list):
        return any(map(holds_secret, value))
    return isinstance(value, str) and (bool(_SECRET_VALUE.match(value)) or redactor(spare_words=True)(value) != value)


def _keys() -> dict[str, str]:
    values = {name: value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    # A variable such as KEYCLOAK_URL says where keys are, and may equal a base_url.
    return {name: value for name, value in values.items() if len(value) >= _SHORTEST and not _ADDRESS.fullmatch(value)}


def _is_word(value: str) -> bool:
    return (value.isalpha() and len(value) < 16) or (value.isdigit() and len(value) < 10)


def _any_spelling(char: str) -> str:
    """A character as itself, or as JSON, a URL or HTML would escape it."""
    if char.isalnum():
        return re.escape(char)
    code = ord(char)
    return rf"(?:\\*{re.escape(char)}|(?i:\\+u{code:04x}|%{code:02x}|&#x{code:x};)|&#{code};)"


def _is_secret_field(name: str) -> bool:
    return bool(_SECRET_FIELD.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))
