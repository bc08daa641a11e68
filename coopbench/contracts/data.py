"""Frozen data, stable hashes and safe text."""

import hashlib
import json
import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Frozen(BaseModel):
    """An immutable pydantic model that refuses unknown fields, NaN and infinity."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


def digest(value: object) -> str:
    """Twelve hex digits that are the same for equal JSON values, in every process."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry in but UTF-8 cannot carry out."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal shows them and does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


Text = Annotated[str, BeforeValidator(lambda text: encodable(text) if isinstance(text, str) else text)]
