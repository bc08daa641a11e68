"""Text from users, models and providers: comparing it, and making it safe to store and to show."""

import re
import unicodedata
from typing import Annotated

from pydantic import BeforeValidator

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry in but UTF-8 cannot carry out."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal shows them and does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def caseless(text: str) -> str:
    """A form in which two spellings are equal if they differ only in letter case, in any language.

    Turkish pairs I with ı and İ with i, and other languages pair I with i. So all four count as one letter.
    """
    return unicodedata.normalize("NFKC", text).casefold().replace("ı", "i").replace("i\u0307", "i")


def dollars(amount: float | None) -> str:
    """With enough places for a small amount to show."""
    if amount is None:
        return "unknown"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


Text = Annotated[str, BeforeValidator(lambda text: encodable(text) if isinstance(text, str) else text)]
"""A field that can always be written as UTF-8."""
