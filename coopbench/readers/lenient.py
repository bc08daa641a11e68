"""Reading an Answer line that plainly names one move, but has more on it. A game asks for this, in a new version.

There are two rules: what stands around the move is dropped, and so is a remark after it, unless that may change it.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..contracts.asking import Illegal
from .answer import LONGEST_MOVE, answer_line

T = TypeVar("T")

_IN_BRACKETS = re.compile(r"\((.+)\)\W{0,3}")
_LABELLED_PAIR = re.compile(r"(?:clue\b)?\W*\b(\w[\w'-]*)\W+(?:with (?:a|the) )?number(?::| [-–])? (\d+)[).*]*", re.I)
"""As in `Clue - "river", Number: 2` and `river (number 2)`."""
_REMARK = re.compile(r"\s\(([^()]+)\)|(?:\s-{1,2}\s|\s?[–—]|,?\s(?=because |since ))(.+)")
_SECOND_THOUGHT = re.compile(
    r"(?:or|no|nope|but|wait|actually|instead|rather|maybe|perhaps|possibly|if|unless|else|otherwise|however"
    r"|alternatively|correction|sorry|oops|hmm|i mean|i meant|make (?:it|that)|scratch|change)\b",
    re.I,
)


def lenient(parse: Callable[[str], T]) -> Callable[[str], T]:
    """The same parser, but it also reads `Answer: (river)`, `Answer: Word: river` and `Answer: river (it fits)`."""
    return partial(_read, parse)


def _read(parse: Callable[[str], T], reply: str) -> T:
    try:
        return parse(reply)
    except Illegal:
        line = answer_line(reply)
        if not 0 < len(line) <= LONGEST_MOVE:
            raise
        whole = _IN_BRACKETS.fullmatch(line)
        line = whole[1] if whole else line
        pair = _LABELLED_PAIR.fullmatch(line)
        line = " ".join(pair.groups()) if pair else line
        if any(_may_change_it(remark[1] or remark[2], parse) for remark in _REMARK.finditer(line)):
            raise
    return parse(f"Answer: {_REMARK.sub('', line)}")


def _may_change_it(remark: str, parse: Callable[[str], object]) -> bool:
    """It may if it is no words, or asks, or if one of its clauses is a move or opens as a second thought does."""
    if "?" in remark or not any(map(str.isalpha, remark)):
        return True
    clauses = [clause.strip(" *_") for clause in re.split(r"[,;:.!()–—]|\s-\s", remark)]
    return any(_SECOND_THOUGHT.match(clause) or _is_move(clause, parse) for clause in clauses)


def _is_move(text: str, parse: Callable[[str], object]) -> bool:
    try:
        parse(text)
    except Illegal:
        return False
    return True
