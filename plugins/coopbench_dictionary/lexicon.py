"""Two word lists, and rules for the English words that lists miss: plurals and closed compounds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

LANGUAGES = ("ar", "de", "en", "es", "eu", "fa", "fr", "it", "lv", "nl", "pt", "ru")
_WITHOUT_LEMMAS = ("ar", "eu")
COMMON = 500
"""The count in pyspellchecker's list from which a word is common."""
PRODUCTIVE = 3
"""Each half of a new compound must have the same place in this many listed ones."""


@lru_cache(maxsize=50_000)
def is_word(word: str, language: str) -> bool:
    word = word.lower()
    if word in _counts(language):
        return True
    if "-" in word:
        return _in_lemmas(word, language) or all(len(part) > 1 and is_word(part, language) for part in word.split("-"))
    if language != "en":
        return _in_lemmas(word, language)
    if _in_lemmas(word, "en"):
        return not _common(_respellings(word))
    return (_plural(word) or _compound(word)) and not _common(_checker("en").edit_distance_1(word) - {word[:-1]})


@cache
def _checker(language: str) -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language)


def _counts(language: str) -> dict[str, int]:
    return _checker(language).word_frequency.dictionary


def _in_lemmas(word: str, language: str) -> bool:
    import simplemma

    return bool(word) and language not in _WITHOUT_LEMMAS and simplemma.is_known(word, language)


def _common(words: Iterable[str]) -> bool:
    return any(_counts("en").get(word, 0) >= COMMON for word in words)


def _respellings(word: str) -> Iterator[str]:
    """What a word would be but for a classic spelling mistake. simplemma lists many: occured, truely.

    Short words are near too many others, and -re, -ise and -ll- are British, not wrong.
    """
    for place in range(1, len(word) - 1) if len(word) > 5 else ():
        head, letter, after, tail = word[:place], word[place], word[place + 1], word[place + 2 :]
        yield head + letter * 2 + after + tail
        if (letter == after != "l") or (letter == "e" and tail and after not in "aeiou"):
            yield head + after + tail
        if letter + after not in ("re", "se"):
            yield head + after + letter + tail
        if letter in "aei" and len(word) > 7:
            yield from (head + vowels + after + tail for vowels in ("a", "e", "i", "ea"))


def _plural(word: str) -> bool:
    stem = word.removesuffix("s")
    regular = stem != word and not stem.endswith(("s", "x", "z", "h", "y", "ed", "ing"))
    return regular and len(stem) > 3 and (stem in _counts("en") or _in_lemmas(stem, "en") or _compound(stem))


def _halves(word: str) -> list[tuple[str, str]]:
    counts = _counts("en")
    halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 3))
    return [(head, tail) for head, tail in halves if counts.get(head, 0) >= COMMON <= counts.get(tail, 0)]


@cache
def _productivity() -> tuple[Counter[str], Counter[str]]:
    splits = [split for word in _counts("en") if len(word) > 6 for split in _halves(word)]
    return Counter(head for head, _ in splits), Counter(tail for _, tail in splits)


def _compound(word: str) -> bool:
    return any(min(_productivity()[0][head], _productivity()[1][tail]) >= PRODUCTIVE for head, tail in _halves(word))
