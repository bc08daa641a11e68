"""Parsers for the usual forms of move. Each finds its move by the rules in `answer_line.py`, or raises `Illegal`.

They decide scores, so a game that parses in a new way needs a new version.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TypeVar

from ..text import caseless
from .answer_line import LONGEST, LONGEST_MOVE, answer_line, no_answer, only_candidate, read_answer, stated
from .asking import Illegal

LONGEST_WORD = 64
_DECORATION = " *_`\"'“”‘«»„$<>[]"
_NUMBER = re.compile(r"([-+]?[0-9]{1,9})(?:\.0+)?")
_WORD_AND_NUMBER = re.compile(r"(\S+?)(?:[,:;]? (?:[-–—] )?|[,:–—])[*_]*\(?([^\s()]+?)\)?[*_.]*")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_NO_LIST = re.compile(r"[^\w\s,;:.!()\[\]*`\"'=>→–—-]")
"""A mark such as ? or / shows doubt."""
_JOINT = re.compile(r"[\s_-]+")

Phrase = tuple[str, ...]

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


def answer_word(reply: str) -> str:
    """One word, in lower case."""
    if reply.isascii() and reply.isalpha() and len(reply) <= LONGEST_WORD:  # as bots reply, a great many times
        return reply.lower()
    return read_answer(reply, _word, "exactly one word")


def answer_number(reply: str, low: int, high: int) -> int:
    """One whole number from `low` to `high`."""
    is_bare = reply.isascii() and reply.isdigit() and len(reply) < 10
    number = int(reply) if is_bare else read_answer(reply, _number, f"one whole number from {low} to {high}")
    if not low <= number <= high:
        raise Illegal(f"{number} is not between {low} and {high}.")
    return number


def answer_word_and_number(reply: str) -> tuple[str, int]:
    """One word, in lower case, and then a whole number."""
    return read_answer(reply, _word_and_number, "exactly one word and a number")


def answer_choices(reply: str, options: Sequence[str], most: int) -> list[str]:
    """The first `most` different `options` named, in order and spelt as in `options`. Letter case does not matter."""
    chosen = _named(reply, options)
    if chosen is None:
        raise _refusal(reply, options, f"{'one' if most == 1 else f'up to {most}'} of these")
    return list(dict.fromkeys(chosen))[:most]


def answer_option(reply: str, options: Sequence[str]) -> str:
    """Exactly one of `options`, spelt as there. A reply that names a second is illegal."""
    chosen = _named(reply, options)
    if chosen is None or len(set(chosen)) > 1:
        raise _refusal(reply, options, "exactly one of these")
    return chosen[0]


def answer_list(reply: str, options: Sequence[str], fewest: int = 1, most: int | None = None) -> list[str]:
    """From `fewest` to `most` of `options`, in the order given. A repeat, or one too many, is illegal."""
    most = len(options) if most is None else most
    chosen = _named(reply, options)
    if chosen is None or not fewest <= len(chosen) <= most:
        count = most if fewest == most else f"{fewest} to {most}"
        raise _refusal(reply, options, f"{count} of these, in order and with commas between them")
    for option in chosen:
        if chosen.count(option) > 1:
            raise Illegal(f'You named "{option}" more than once.')
    return list(chosen)


def answer_each(reply: str, options: Sequence[str], count: int) -> list[str]:
    """One of `options` for each of `count` questions, as in `A C A`, `ACA` or `2: C, 1: A, 3: A`.

    Each option is one word of letters.
    """
    wanted = "exactly one of these" if count == 1 else f"{count} answers, each one of these"
    return read_answer(reply, partial(_one_each, options, count), f"{wanted}: {', '.join(options)}")


def _one_each(options: Sequence[str], count: int, text: str) -> list[str] | None:
    spellings = {option.casefold(): option for option in options}
    if _NO_LIST.search(text):
        return None
    words = [word for word in re.findall(r"[^\W\d_]+|\d+", text) if word != "and"]
    if len(words) == 1 and words[0].isupper() and words[0].casefold() not in spellings:
        words = list(words[0])
    words = [word.casefold() for word in words]
    if count > 1 and len(words) == 3 * count and len(set(words[::3])) == 1:  # as in "Day 1: A, Day 2: C"
        del words[::3]
    numbers = [str(number) for number in range(1, count + 1)]
    if len(words) == 2 * count and sorted(words[::2]) == sorted(numbers):
        words = [words[words.index(number) + 1] for number in numbers]
    return [spellings[word] for word in words] if len(words) == count and spellings.keys() >= set(words) else None


def _refusal(reply: str, options: Sequence[str], wanted: str) -> Illegal:
    """A reply that has the shape of a move breaks a rule, as a guess does that is not on the board.

    It has that shape if it lists things no longer than the options, and is an Answer line or has a word of theirs.
    """
    refusal, line = no_answer(f"{wanted}: {', '.join(options)}"), answer_line(reply)
    items = [_words(caseless(item)) for item in (line or reply[:LONGEST_MOVE]).split(",")]
    spellings = _index(tuple(options))
    longest, known = max(map(len, spellings), default=0), {word for words in spellings for word in words}
    is_list = all(0 < len(item) <= longest for item in items)
    is_meant = line or not known.isdisjoint(word for item in items for word in item)
    return Illegal(*refusal.args) if is_list and is_meant else refusal


def _named(reply: str, options: Sequence[str]) -> Phrase | None:
    """The options that a reply gives as its answer, repeats included."""
    bare = (reply,) if reply in options else tuple(reply.split(", "))
    if len(reply) <= LONGEST_MOVE and all(option in options for option in bare):  # as bots and tapped cards reply
        return bare
    index = _index(tuple(options))
    parse = partial(_choices, index)
    chosen = stated(reply, parse)
    if chosen is not None:
        return chosen
    chosen = only_candidate(reply, parse)
    # Any other option in the prose may be the rest of the choice, as in "Whale is certain. I pick ship."
    return chosen if chosen and _mentioned(reply, index) <= set(chosen) else None


def _bare(text: str) -> str:
    """Without the quotes and emphasis around it, or the full stops and emoji after it."""
    end = len(text)
    while end and (text[end - 1] in _DECORATION + ".!。" or unicodedata.category(text[end - 1]) == "So"):
        end -= 1
    return text[:end].lstrip(_DECORATION)


def _word(text: str) -> str | None:
    word = _bare(text)
    # Marks belong to words in many scripts, and so do the two joiners.
    is_spelt = word.isalpha() or all(unicodedata.category(char)[0] in "LM" or char in "-'\u200c\u200d" for char in word)
    return word.lower() if is_spelt and word[:1].isalpha() and len(word) <= LONGEST_WORD else None


def _number(text: str) -> int | None:
    match = _NUMBER.fullmatch(_bare(text).replace("−", "-"))
    return int(match[1]) if match else None


def _word_and_number(text: str) -> tuple[str, int] | None:
    match = _WORD_AND_NUMBER.fullmatch(re.sub(" +", " ", _bare(text).removeprefix("(")))
    if not match:
        return None
    word, number = _word(match[1]), _number(match[2])
    return None if word is None or number is None else (word, number)


def _words(text: str) -> Phrase:
    stripped = (word.strip(f"{_DECORATION}.!") for word in _JOINT.split(text))
    return tuple(filter(None, stripped))


@lru_cache(maxsize=256)
def _index(options: tuple[str, ...]) -> dict[Phrase, str]:
    """Each option by its words. Later entries win, so an exact spelling beats a loose one."""
    spellings = {option: unicodedata.normalize("NFKC", option).replace("’", "'") for option in options}
    index: dict[Phrase, str] = {("".join(_words(caseless(text))),): option for option, text in spellings.items()}
    index |= {_words(caseless(text)): option for option, text in spellings.items()}
    return index | {_words(text.casefold()): option for option, text in spellings.items()}


def _choices(index: dict[Phrase, str], text: str) -> tuple[str, ...] | None:
    lines = _bare(text).split("\n")
    chosen: list[str] = []
    for line in lines:
        bullet = _BULLET.match(line)
        items = [_in_a_row(index, item) for item in re.split("[,;、]", line[bullet.end() :] if bullet else line)]
        named = [option for item in items for option in item or ()]
        # Several lines are a list only if each is one option. Otherwise they may be a draft and its correction.
        if None in items or (len(lines) > 1 and len(named) != 1):
            return None
        chosen += named
    return tuple(chosen) or None


def _in_a_row(index: dict[Phrase, str], text: str) -> list[str] | None:
    """The options that `text` consists of, taking the longest first; None if it holds anything else."""
    words, found = _words(text.casefold()), []
    longest = max(map(len, index), default=1)
    while words:
        for size in range(longest, 0, -1):
            option = index.get(words[:size]) or index.get(tuple(map(caseless, words[:size])))
            if option:
                found.append(option)
                break
        else:
            if words[0] not in ("and", "&"):
                return None
        words = words[size:]
    return found


def _mentioned(reply: str, index: dict[Phrase, str]) -> set[str]:
    text = " ".join(re.findall(r"[^\s,;:?()/_-]+", caseless(reply[-LONGEST:])))
    spaced = f" {' '.join(_words(text))} "
    return {option for words, option in index.items() if f" {' '.join(words)} " in spaced}


def lenient(parse: Callable[[str], T]) -> Callable[[str], T]:
    """The same parser, but it also reads `Answer: (river)`, `Answer: Word: river` and `Answer: river (it fits)`.

    What stands around the move is dropped, and so is a remark after it, unless that may change it.
    """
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
