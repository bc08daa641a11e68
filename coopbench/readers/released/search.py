"""Frozen. Finding the one move in a reply, whatever the move's form.

In order of authority, the move is:

1. what the last label, box or tag marks ("Answer: apple");
2. the whole reply;
3. the only move that is declared ("I choose apple") or has a line to itself;
4. the only move in bold or quotes, if it opens or ends the reply.

Two different candidates of one rank, or a change of mind after the candidate, make a reply illegal.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ...contracts.asking import Illegal

T = TypeVar("T")
Exact = Callable[[str], T | None]
"""Gives the move if the text is a move and nothing else, decoration aside."""

LONGEST = 20_000
"""Only this many characters at the end of a reply are read, which bounds the time that reading takes."""

_THINK = r"(?:think|thinking|thought|reasoning)"
_THINK_OPEN = re.compile(rf"<{_THINK}>|\[THINK\]", re.I)
_THINK_CLOSE = re.compile(rf"</{_THINK}>|\[/THINK\]", re.I)
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$", re.M)
_HEADING = re.compile(
    r"^(?:#{1,6} |\*\*)((?:final )?answer|reasoning|analysis|explanation|step \d+)\**(?=\n)", re.I | re.M
)
_LATEX = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}")
_BOX = re.compile(r"\\boxed\{([^{}]{0,200})\}|<answer>([^<]{0,200})</answer>", re.I)
_JSON = re.compile(r"^[ \t]*(\{[^{}]{0,5000}\}|\[[^\[\]]{0,5000}\])[ \t]*$", re.M)
_ASIDE = re.compile("reason|thought|think|expla|rationale|confidence|why|target", re.I)
_NOUNS = ("answer", "word", "number", "guess", "guesses", "choice", "move", "response", "pick")
_MINE = r"(?:(?:my|the|our|final|next|new|first|best|chosen|one-word) ){0,3}"
_CHOOSE = (
    r"\b(?:i|let's|let me)(?:'ll|'d|'m going to| am going to| will| would|'m| am)?(?: now| just)? "
    r"(?:choose|choosing|pick|picking|say|select|guess|"
    r"play(?! again| along)|submit|try(?! again)|(?:go|going|stick|stay|start) with)"
)
_EXPLANATION = re.compile(
    r"\s[-–—]\s+(?=[^\W\d])|—|\s\((?=\D)|,?\s(?:because|since|which|as|instead of|(?:for )?this (?:time|round))\b", re.I
)
_SENTENCE_END = re.compile(r"[.!][*\"”']{0,3}\s")
_DOUBT = re.compile(
    r"\b(?:wait|actually|instead(?! of)|on second thought|scratch that|or maybe|or perhaps)\b|^\W{0,5}or\b", re.I
)
_HEARSAY = re.compile(r"n't\b|\b(?:not|cannot|never|avoid|said|was|were|used|chose|or)\b", re.I)
_CHATTER = re.compile(
    r"\W{0,5}(?:sure|ok|okay|alright|hm+|certainly|great|sorry|thanks|understood|ready)[.!,\s]{0,5}", re.I
)
_SPAN = r"(?:\*\*[^*\n]{1,80}\*\*|\*[^*\n]{1,80}\*|\"[^\"\n]{1,80}\"|“[^”\n]{1,80}”|`[^`\n]{1,80}`)"
_EMPHASIS = re.compile(rf"{_SPAN}(?:(?:, and |, | and | ){_SPAN}){{0,20}}")


def split_reasoning(text: str) -> tuple[str, str]:
    """Split a reply into its reasoning and what was said aloud. Either tag may be missing."""
    if "<" not in text and "[" not in text:
        return "", text
    thoughts: list[str] = []
    said, *closed = _THINK_CLOSE.split(text)
    if closed and not _THINK_OPEN.search(said):  # the chat template wrote the opening tag
        thoughts, said = [said], closed.pop(0)
    aloud = []
    for part in [said, *closed]:
        before, *inside = _THINK_OPEN.split(part)
        aloud.append(before.strip())
        thoughts += inside
    if not thoughts and not closed:
        return "", text
    return "\n".join(thoughts).strip(), "\n".join(filter(None, aloud))


def spoken(reply: str) -> str:
    """What was said aloud, out of its code fences, LaTeX and JSON."""
    text = unicodedata.normalize("NFKC", split_reasoning(reply)[1][-LONGEST:])[-LONGEST:]
    text = text.replace("\r", "").replace("’", "'").replace("\ufe0f", "")
    text = _HEADING.sub(r"\1:", _LATEX.sub(r"\1", _FENCE.sub("", text)))
    return _JSON.sub(_unpack, text).strip()


def find(text: str, exact: Exact[T], wanted: str, labels: Sequence[str] = ()) -> T:
    """The move in `spoken` text. `wanted` describes its form, and `labels` are further words for it."""
    noun = "|".join(map(re.escape, (*_NOUNS, *labels)))
    if marked := _last_marked(text, noun):
        content, rest = marked
        moves = [] if _DOUBT.search(rest) else [_lead(content, exact) or _emphasised(content, exact)]
        moves += _declared(rest, noun, exact) if moves else ()  # the label may have been on an earlier round's move
    elif (whole := exact(text)) is not None:
        return whole
    else:
        moves = [*_declared(text, noun, exact), *_on_own_lines(text, exact)] or [_emphasised(text, exact)]
    if moves and moves[0] and all(move == moves[0] for move in moves):
        return moves[0][0]
    raise Illegal(f"The reply must be {wanted}.")


def without_explanation(line: str) -> str:
    """A line up to the dash, bracket or "because" that starts its explanation."""
    move, *explanation = _EXPLANATION.split(line, maxsplit=1)
    return line if explanation and _DOUBT.search(explanation[0]) else move


def _unpack(match: re.Match[str]) -> str:
    try:
        data = json.loads(match[1])
    except ValueError:
        return match[0]
    if isinstance(data, list):
        return ", ".join(map(str, data))
    values = [data["answer"]] if "answer" in data else [data[key] for key in data if not _ASIDE.search(key)]
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return "Answer: " + ", ".join(str(part) for part in parts if part is not None)


def _last_marked(text: str, noun: str) -> tuple[str, str] | None:
    """The content of the last label, box or tag, and the text after it."""
    label = re.compile(
        rf"(?:^|[.!?] |\b(?=answer)|\bso,? |\bhere(?:'s| is| are) )"
        rf"[ \t*_#>-]{{0,8}}{_MINE}(?:{noun})(?: is| are)?[*_ ]{{0,3}}:"
        r"[*_\s]{0,20}(.*)",
        re.I | re.M,
    )
    marks = [*label.finditer(text), *_BOX.finditer(text)]
    if not marks:
        return None
    last = max(marks, key=re.Match.start)
    return last[last.lastindex or 0], text[last.end() :]


# The functions below wrap a move in a 1-tuple, so that the number 0 is not mistaken for "no move".


def _lead(text: str, exact: Exact[T]) -> tuple[T] | None:
    """The move that `text` starts with, if the rest is only comment."""
    sentence, *rest = _SENTENCE_END.split(text, maxsplit=1)
    readings = [text] if _DOUBT.search("".join(rest)) else [text, sentence, without_explanation(sentence)]
    return next(((move,) for reading in readings if (move := exact(reading)) is not None), None)


def _declared(text: str, noun: str, exact: Exact[T]) -> Iterator[tuple[T] | None]:
    """Each move that is declared, and None for each that is then doubted."""
    declaration = (
        rf"(?:{_CHOOSE}|\b(?:my|final|the(?= answer)) {_MINE}(?:{noun})(?: for (?:this )?round(?: \d+)?)? "
        rf"(?:is|are|will be|would be)|^\W{{0,3}}round \d+(?=\W{{0,2}}:)|\b(?:so|therefore)(?=:))"
        rf"\**:?(?: the (?:{noun})s?:?)?(?=(.{{1,300}}))"
    )
    for match in re.finditer(declaration, text, re.I | re.M):
        supposed = text[: match.start()][-3:].lower() == "if "
        if not supposed and (move := _lead(match[1], exact)):
            yield None if _DOUBT.search(text, match.end()) else move


def _on_own_lines(text: str, exact: Exact[T]) -> Iterator[tuple[T] | None]:
    """Each move that has a line to itself, and None for each that is only mentioned along the way."""
    lines = [line for line in text.split("\n") if line.strip() and not _CHATTER.fullmatch(line)]
    for number, line in enumerate(lines):
        if not line.rstrip("*_ ").endswith(":") and (alone := exact(without_explanation(line))) is not None:
            opens = number == 0 and not _DOUBT.search("\n".join(lines[1:]))
            introduced = number > 0 and lines[number - 1].rstrip("*_ ").endswith(":") and _set_off(line)
            yield (alone,) if opens or introduced or number == len(lines) - 1 else None


def _set_off(line: str) -> bool:
    return bool(_EMPHASIS.fullmatch(line.strip()))


def _emphasised(text: str, exact: Exact[T]) -> tuple[T] | None:
    spans = [(match, move) for match in _EMPHASIS.finditer(text) if (move := exact(match[0])) is not None]
    if not spans or any(move != spans[0][1] for _, move in spans):
        return None
    (first, move), (last, _) = spans[0], spans[-1]
    opens = first.start() == 0 and not _HEARSAY.search(text) and not _DOUBT.search(text)
    ends = not any(map(str.isalnum, text[last.end() :]))
    clause = re.split(r"[.!,;\n]", text[: last.start()])[-1]
    return (move,) if opens or (ends and not _HEARSAY.search(clause)) else None
