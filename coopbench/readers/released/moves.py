"""Frozen. The four readers of the first release. Each reader takes what models really write, or raises `Illegal`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from ...contracts.asking import Illegal
from .search import Exact, find, spoken, without_explanation

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_UNITS = f"{_SMALL} sixteen seventeen eighteen nineteen".split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELLED = {word: value for value, word in enumerate(_UNITS)} | {
    f"{ten}{joint}{_UNITS[unit]}" if unit else ten: 10 * tens + unit
    for tens, ten in enumerate(_TENS, 2)
    for unit in range(10)
    for joint in " -"
}
_NUMBER = re.compile(r"[\s*_`\"'“”$(\[{\\]*([-−+]?[0-9]{1,9})(?:\.0+)?[^\w%]*")
_PAIR = re.compile(r"(.*?[^\W\d_])[\s*_`\"'”,:;(\[–—]+(?:- |for )?(\S+)|(.*[^\W\d_])-(\d+)\W*")
_COUNT_LABEL = re.compile(r"[\s,;*_]{1,12}(?:number|count)[*_]{0,2}:[*_]{0,2}", re.I)
_BULLET = re.compile(r"\s*(?:[-*•]\s|\d+[.)]|\W{0,2}(?:(?:first |second |third )?guess ?\d*|word ?\d+)\W{0,2}:)", re.I)
_ASIDE = re.compile(r" \((?!or\b)([^()\n]{1,200})\)")
_TOKEN = re.compile(r"[^\W_]+")
_LONGEST_MOVE = 400


def read_word(reply: str) -> str:
    """One word, in lower case."""
    return find(spoken(reply), _word, "exactly one word")


def read_number(reply: str, low: int, high: int) -> int:
    """One whole number from `low` to `high`."""
    bare = reply.isascii() and reply.isdigit() and len(reply) < 10
    number = int(reply) if bare else find(spoken(reply), _number, f"one whole number from {low} to {high}")
    if not low <= number <= high:
        raise Illegal(f"{number} is not between {low} and {high}.")
    return number


def read_word_and_number(reply: str, labels: Sequence[str] = ()) -> tuple[str, int]:
    """One word, in lower case, and then a whole number. `labels` may stand before them, like "Answer:"."""
    text = _COUNT_LABEL.sub(" ", spoken(reply))
    return find(text, _word_and_number, "exactly one word followed by a number", labels)


def read_choices(reply: str, options: Sequence[str], most: int, labels: Sequence[str] = ()) -> list[str]:
    """The first `most` different `options` named, in any letter case. Options may hold spaces."""
    exact = partial(_choices, {tuple(_TOKEN.findall(option.casefold())): option for option in options})
    text, wanted = spoken(reply), f"a choice from only these: {', '.join(options)}"
    text = _ASIDE.sub(lambda aside: aside[0] if exact(aside[1]) else "", text)
    text = "\n".join(_joined_lists(text, exact, most))
    chosen = find(text, exact, wanted, labels)
    # A choice that stops short, on a line that goes on to another option, may have been cut at its comment.
    for line in text.split("\n") if len(chosen) < most else ():
        named = {each for token in _TOKEN.findall(line) for each in exact(token) or ()}
        if named > set(chosen) and not exact(line):
            raise Illegal(f"The reply must be {wanted}.")
    return list(chosen[:most])


def _choices(by_tokens: dict[tuple[str, ...], str], text: str) -> tuple[str, ...] | None:
    longest, chosen = max(map(len, by_tokens)), []
    for item in re.split("[,;\n]", text.casefold()):
        tokens = tuple(_TOKEN.findall(_unbulleted(item)))
        while tokens:
            size = next((size for size in range(longest, 0, -1) if tokens[:size] in by_tokens), 0)
            if size:
                chosen.append(by_tokens[tokens[:size]])
            elif tokens[0] != "and" and not re.fullmatch(r"\d\d?", tokens[0]):
                return None
            tokens = tokens[size or 1 :]
    return tuple(dict.fromkeys(chosen)) or None


def _joined_lists(text: str, exact: Exact[tuple[str, ...]], most: int) -> Iterator[str]:
    """The lines, with a list over several of them made one, so that it is one candidate and not several.

    A list with comments that is longer than was asked for is a survey of the options, and no choice.
    """

    def entry(line: str) -> str:
        return without_explanation(_unbulleted(line)).split(": ")[0].strip() if _BULLET.match(line) else line

    for listed, group in groupby(filter(str.strip, text.split("\n")), lambda line: bool(exact(entry(line)))):
        block = list(group)
        chosen = listed and (len(block) <= most or all(map(exact, block)))
        yield from [", ".join(map(entry, block))] if chosen else block


def _unbulleted(line: str) -> str:
    return line[bullet.end() :] if (bullet := _BULLET.match(line)) else line


def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LM"


def _word(text: str) -> str | None:
    text = _unbulleted(text)
    inside = [place for place, char in enumerate(text) if char.isalnum() or _is_letter(char)]
    word = text[inside[0] : inside[-1] + 1] if inside else ""
    if 0 < len(word) <= 64 and word[0].isalpha() and all(_is_letter(char) or char in "-'" for char in word):
        return word.lower()
    return None


def _number(text: str) -> int | None:
    if len(text) <= _LONGEST_MOVE and (match := _NUMBER.fullmatch(text)):
        return int(match[1].replace("−", "-"))
    return _SPELLED.get(text.strip(" \n*_`\"'.!()").lower())


def _word_and_number(text: str) -> tuple[str, int] | None:
    if len(text) > _LONGEST_MOVE or not (match := _PAIR.fullmatch(text.strip())):
        return None
    word, number = _word(match[1] or match[3]), _number(match[2] or match[4])
    return None if word is None or number is None else (word, number)
