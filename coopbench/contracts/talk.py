"""A message from one player to another."""

import json
import re

from pydantic import field_validator

from ..frozen import Frozen
from ..text import encodable, printable

MESSAGE = "Message:"
"""What a reply has before its message."""
_WORD = re.compile(r"[^\W\d_]{1,15}(?:['’][^\W\d_]{1,2}\b)?|\d|[^\w\s]{4}|[^\x00-\u206f\w\s]")
_TEMPLATES_MARK = re.compile(r"<(?=[^\s\d=])|\[(?=/?[A-Z_]{3,}\])")


class Talk(Frozen):
    """A message. In an f-string it is in quotation marks, from which nothing in it can break out."""

    text: str
    """On one line."""

    @field_validator("text")
    @classmethod
    def _on_one_line(cls, text: str) -> str:
        return printable(" ".join(encodable(text).split()))

    @property
    def words(self) -> int:
        """Each digit counts as one, and so does each run of letters, so leaving out the spaces saves none."""
        return max(1, len(_WORD.findall(self.text)))

    def __str__(self) -> str:
        # Tags such as <|im_end|> and [INST] end a turn in some models' chat templates.
        return _TEMPLATES_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(self.text, ensure_ascii=False))
