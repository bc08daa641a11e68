"""Finding the answer in a reply, whatever the form of the move. A wrong move is far worse than asking again.

The move is, in this order:

1. what a last line `Answer: …` holds, whatever came before;
2. the whole reply;
3. the reply's only candidate, if the reply ends with it, after a lead-in or set off on a line of its own.

Anything else is illegal. No rule looks for signs of doubt or of a recap, since there is no end to those: each
says what an answer does look like.
"""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

from .asking import Unreadable

T = TypeVar("T")
Exact = Callable[[str], T | None]

LONGEST = 20_000
"""Only this many characters at the end of a reply are read, which bounds the time that reading takes."""
LONGEST_MOVE = 2_000
ANSWER_FORM = 'Your reply must end with a line "Answer: " and then'

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufe0f\ufeff"))
_FENCE = re.compile(r"```\w*|</?answer>|\$\$|\\[\[\]]")
_WRAPPER = re.compile(r"\\(?:boxed|text|textbf|mathrm|mathbf)\{([^{}\n]*)\}|<answer>([^<>\n]*)</answer>", re.I)
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d\d[.!?])\s+")
_ANSWER = re.compile(
    r"(?:^_*|[.!?][\"'”*)]{0,3}\s)\W{0,12}(?:(?:so|therefore),? )?(?:my |the )?(?:final )?answer[*_\s]{0,6}:(.*)", re.I
)
# Within a sentence, only the label as the prompts spell it counts, and only where it opens a clause.
_ANSWER_IN_A_CLAUSE = re.compile(r"(?:[:,;)\]|>→–—]|\s-|\d\.?)[*_\s]{1,6}(?:so,? [*_]{0,3})?Answer[*_]{0,3}:(.*)")
_NOUN = r"(?:answer|word|number|clue|guess|guesses|choice|move)"
_LABEL = re.compile(rf"[\s*_#>`\"'“-]*(?:my )?(?:{_NOUN}|spymaster|guesser)[*_]*:", re.I)
_LEAD_IN = re.compile(
    r"(?:so,? )?(?:i(?:'ll| will)? (?:choose|pick|guess|say|go with)|(?:my|the) (?:final )?answer is"
    rf"|my {_NOUN} (?:is|are))\b:?",
    re.I,
)
_CONCLUSION = re.compile(r".*\b(?:so|therefore):", re.I)
_SET_OFF = re.compile(r"\*\*[^*:]+\*\*|\d+")

_THINK = r"(?:think|thinking|thought|reasoning)"
_THINK_OPEN = re.compile(rf"<{_THINK}>|\[THINK\]", re.I)
_THINK_CLOSE = re.compile(rf"</{_THINK}>|\[/THINK\]", re.I)


def read_answer(reply: str, parse: Callable[[str], T | None], wanted: str) -> T:
    """The move in a reply, for a move of any form.

    `parse` gives the move if its text is a move and nothing else, and otherwise None. `wanted` describes the form,
    as in "one word", for the message of `Unreadable`.
    """
    move = stated(reply, parse)
    if move is None:
        move = only_candidate(reply, parse)
    if move is None:
        raise no_answer(wanted)
    return move


def no_answer(wanted: str) -> Unreadable:
    """What a seat is told when its reply has no move."""
    return Unreadable(f"{ANSWER_FORM} {wanted}.")


def stated(reply: str, parse: Exact[T]) -> T | None:
    """The move by rule 1 or 2."""
    move = _parsed(_after_last_label(_lines(reply)), parse)
    if move is not None:
        return move
    whole = _without_json("\n".join(_lines(split_reasoning(reply)[1])))
    label = _LABEL.match(whole)
    return _parsed(whole[label.end() :] if label else whole, parse)


def answer_line(reply: str) -> str:
    """What rule 1 reads, found more freely and less any further label or lead-in. A lone heading counts too."""
    lines = _lines(re.sub(r"(?<=[.!?])(?=Answer:)", " ", split_reasoning(reply)[1][-LONGEST:]))
    is_heading = len(lines) == 1 and lines[0].startswith("#")
    line = _after_last_label(lines) or (lines[0].lstrip("# ") if is_heading else "")
    rest = _without_lead_in(line)
    return line if rest == line else rest.strip("*_ ")


def only_candidate(reply: str, parse: Exact[T]) -> T | None:
    """The move by rule 3. A candidate is a sentence that is a move, alone or after a lead-in such as "I choose"."""
    lines = _lines(split_reasoning(reply)[1])
    sentences = [sentence for line in lines for sentence in _SENTENCE_END.split(line)]
    candidates = [_parsed(_without_lead_in(sentence), parse) for sentence in sentences]
    if any(each not in (None, candidates[-1]) for each in candidates):
        return None
    before, last = ["", "", *sentences][-2:]
    is_led_in = _LEAD_IN.match(last) or _LEAD_IN.fullmatch(before) or _CONCLUSION.fullmatch(before)
    # Under a heading or a colon it may be a recap, and a plain word may be "Thanks".
    is_set_off = [last] == lines[-1:] and before.endswith((".", "!", "?")) and _SET_OFF.fullmatch(last)
    return candidates[-1] if is_led_in or is_set_off else None


def _lines(text: str) -> list[str]:
    """The last lines that hold anything, without code fences, LaTeX or characters that cannot be seen."""
    text = text[-LONGEST:]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE).replace("’", "'")
    if "\\" in text or "<" in text:
        for _ in range(2):  # \boxed{\text{…}}
            text = _WRAPPER.sub(lambda wrapper: wrapper[1] or wrapper[2] or "", text)
        text = text.replace("\\(", "").replace("\\)", "")
    return [line for line in map(str.strip, text.splitlines()) if line and not _FENCE.fullmatch(line)]


def _after_last_label(lines: list[str]) -> str:
    """What stands beside `Answer:` on the last line, or below an `Answer:` that has a line to itself."""
    for number in reversed(range(len(lines))):
        label = _ANSWER.search(lines[number]) or _ANSWER_IN_A_CLAUSE.search(lines[number])
        if label:
            beside, below = label[1].strip("*_ "), "\n".join(lines[number + 1 :])
            return "" if beside and below else beside or below
    return ""


def _without_json(text: str) -> str:
    """A JSON list, or an object with only the move in it, as plain text."""
    if not text.startswith(("{", "[")) or len(text) > LONGEST_MOVE:
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(value, dict) and len(value) == 1:
        ((key, inner),) = value.items()
        value = inner if _LABEL.fullmatch(f"{key}:") else value
    parts = value if isinstance(value, list) else [value]
    return ", ".join(map(str, parts)) if all(type(part) in (str, int) for part in parts) else text


def _without_lead_in(sentence: str) -> str:
    lead_in = _LEAD_IN.match(sentence) or _LABEL.match(sentence)
    return sentence[lead_in.end() :] if lead_in else sentence


def _parsed(text: str, parse: Exact[T]) -> T | None:
    text = text.strip().strip("*_").strip()
    return parse(text) if 0 < len(text) <= LONGEST_MOVE else None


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
