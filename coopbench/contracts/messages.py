"""A message from one player to another, and reading one. Only what follows its label is sent.

A message is sent whole or not at all. Whatever would have to be cut, or might be thinking, is refused.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pydantic import field_validator

from ..frozen import Frozen
from ..text import encodable, printable
from .answer_line import ANSWER_FORM, split_reasoning
from .asking import Illegal, Unreadable

MESSAGE = "Message:"
"""What a reply has before its message."""
_WORD = re.compile(r"[^\W\d_]{1,15}(?:['’][^\W\d_]{1,2}\b)?|\d|[^\w\s]{4}|[^\x00-\u206f\w\s]")
_TEMPLATES_MARK = re.compile(r"<(?=[^\s\d=])|\[(?=/?[A-Z_]{3,}\])")

T = TypeVar("T")
MOST_WORDS = 100
CHARACTERS_A_WORD = 20
"""At most, on average. It bounds a message of marks that count as few words."""

_LABEL = re.compile(
    r"^[\s*_#>`-]{0,8}(?:answer[*_]{0,3}:[\s*_]{0,4})?(message|answer)[*_]{0,3}:(?:\*\*|__)?", re.I | re.M
)
_FORM = f'a line "{MESSAGE} " and then your message'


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


def answer_message(reply: str, most_words: int = MOST_WORDS) -> Talk:
    """The message with which a reply ends."""
    talk = _message(reply, most_words)
    if talk is None:
        raise Unreadable(f"Your reply must end with {_FORM}.")
    return talk


def message_or(parse: Callable[[str], T], most_words: int = MOST_WORDS) -> Callable[[str], Talk | T]:
    """A parser for a turn that is a message, or else a move that `parse` reads."""
    return partial(_message_or_move, parse, most_words)


def _message_or_move(parse: Callable[[str], T], most_words: int, reply: str) -> Talk | T:
    talk = _message(reply, most_words)
    if talk is not None:
        return talk
    try:
        return parse(reply)
    except Unreadable as refusal:
        if not most_words or not str(refusal).startswith(ANSWER_FORM):
            raise
        raise Unreadable(f"{refusal} Or, to talk, end it with {_FORM}.") from None


def _message(reply: str, most_words: int) -> Talk | None:
    """None if the reply has no message's label. Of several, the earlier ones are drafts."""
    said = split_reasoning(reply)[1]
    labels = list(_LABEL.finditer(said))
    kinds = {label[1].lower() for label in labels}
    if "message" not in kinds:
        return None
    if "answer" in kinds:
        raise Unreadable("A turn is a message or a move, but your reply has both.")
    text = said[labels[-1].end() :].strip()
    if len(text.splitlines()) > 1:
        raise Unreadable("A message is one line, and nothing may follow it.")
    talk = Talk(text=_unquoted(text))
    if not talk.text:
        raise Unreadable("Your message is empty.")
    words = max(talk.words, len(talk.text) // CHARACTERS_A_WORD)
    if words > most_words:
        raise Illegal(f"Your message was not sent: it counts as {words:,} words, and may have only {most_words}.")
    return talk


def _unquoted(text: str) -> str:
    """Models copy the quotation marks in which they are shown messages."""
    return text[1:-1] if re.fullmatch(r'"[^"]*"|“[^“”]*”', text) else text
