"""Keeping keys out of files and logs."""

import os
import re
from collections.abc import Callable
from typing import Any

from .text import printable

LONGEST_MESSAGE = 400
_SECRET_VARIABLE = re.compile("KEY|TOKEN(?!IZER)|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"(^|[._-])(api_?key|key|key_id|(access|auth)?token|secret|password|passwd|auth|authorization|bearer"
    r"|credentials?|cookie|signature)$"
)
_SECRET_VALUE = re.compile(r"(?:Bearer|Basic) \S{8}|sk-[\w-]{16}")
_ADDRESS = re.compile(r"https?://[\w.:-]+(/v\d)?/?")
_SHORTEST = 6
_SHORTEST_IN_A_REPLY = 16
"""A shorter step of an address may well be a move, or a model's name."""
_ADDRESS_VARIABLE = re.compile("(_API_BASE|_BASE_URL|_ENDPOINT|_PROXY)$", re.IGNORECASE)
_URL = re.compile(
    r"(?P<scheme>\b[a-z][a-z0-9+]{1,9}://)(?P<user>[^\s/?#]*@)?(?P<host>[^\s/?#,]*)(?P<rest>[^\s,]*)", re.I
)
_PLAIN_STEP = re.compile(r"|v\d(beta|alpha)?\d?|api|openai|anthropic|chat|completions|models|compatible-mode|inference")
HIDDEN = "…"

_in_addresses: set[str] = set()
"""What may be a key in the addresses that players have been given."""


def safe_message(text: str) -> str:
    """One short, printable line, with each key from the environment replaced by its variable's name."""
    without_logins = _URL.sub(r"\g<scheme>\g<host>\g<rest>", text)
    return printable(" ".join(redactor()(without_logins).split()))[:LONGEST_MESSAGE]


def guard_address(url: str, model: str) -> None:
    """From now on, keep whatever in this address may be a key out of messages and replies."""
    _in_addresses.update(part for part in _private_parts(url) if part not in model)


def without_private_paths(text: str) -> str:
    """With each address cut down to its host and the usual steps of a path. Some gateways take a key as a step."""

    def plain(url: re.Match[str]) -> str:
        steps = (step if _PLAIN_STEP.fullmatch(step) else HIDDEN for step in url["rest"].split("/"))
        return url["scheme"] + url["host"] + "/".join(steps)

    return _URL.sub(plain, text)


def redactor(spare_words: bool = False) -> Callable[[str], str]:
    """A function that replaces the keys now in the environment by their variables' names, however they are escaped.

    `spare_words` leaves a value that is only a word, such as the key "unused", since it may be a move in a game.
    """
    patterns = [
        (re.compile(_any_form(value)), f"${name}".replace("\\", ""))
        for name, value in _keys().items()
        if not (spare_words and _is_word(value))
    ]

    addresses = [value for name, value in os.environ.items() if _ADDRESS_VARIABLE.search(name)]
    parts = {*_in_addresses, *(part for url in addresses for part in _private_parts(url))}
    for part in sorted(parts, key=len, reverse=True):
        if len(part) >= (_SHORTEST_IN_A_REPLY if spare_words else _SHORTEST):
            patterns.append((re.compile(_any_form(part)), HIDDEN))

    def redact(text: str) -> str:
        for pattern, name in patterns:
            text = pattern.sub(name, text)
        return text

    return redact


def redacted(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {redact(name): redacted(each, redact) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(redacted(each, redact) for each in value)
    return redact(value) if isinstance(value, str) else value


def holds_secret(value: object) -> bool:
    """Whether a player's options hold a key: under a telling name, in a telling form, or from the environment.

    So may an address with a login or an unusual path. Leave `base_url` out, which is never stored whole.
    """
    if isinstance(value, dict):
        return any(_is_secret_field(str(name)) or holds_secret(each) for name, each in value.items())
    if isinstance(value, list):
        return any(map(holds_secret, value))
    if not isinstance(value, str):
        return False
    has_login = any(url["user"] and ":" in url["user"] for url in _URL.finditer(value))
    is_private_address = bool(_URL.fullmatch(value)) and without_private_paths(value) != value
    has_a_key = any(re.search(_any_form(key), value) for key in _keys().values() if not _is_word(key))
    return has_login or is_private_address or has_a_key or bool(_SECRET_VALUE.match(value))


def _keys() -> dict[str, str]:
    values = {name: value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    # A variable such as KEYCLOAK_URL says where keys are, and may equal a base_url.
    return {name: value for name, value in values.items() if len(value) >= _SHORTEST and not _ADDRESS.fullmatch(value)}


def _private_parts(address: str) -> set[str]:
    """Its login, and the unusual steps of its path and query."""
    url = _URL.match(address.strip())
    if not url:
        return set()
    steps = {step for step in re.split("[/?&=#]", url["rest"]) if not _PLAIN_STEP.fullmatch(step)}
    return steps | {(url["user"] or "").removesuffix("@").rpartition(":")[2]}


def _is_word(value: str) -> bool:
    return (value.isalpha() and len(value) < 16) or (value.isdigit() and len(value) < 10)


def _any_form(key: str) -> str:
    return "".join(map(_any_spelling, key))


def _any_spelling(char: str) -> str:
    """A character as itself, or as JSON, a URL or HTML would escape it."""
    if char.isalnum():
        return re.escape(char)
    code = ord(char)
    return rf"(?:\\*{re.escape(char)}|(?i:\\+u{code:04x}|%{code:02x}|&#x{code:x};)|&#{code};)"


def _is_secret_field(name: str) -> bool:
    return bool(_SECRET_FIELD.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))
