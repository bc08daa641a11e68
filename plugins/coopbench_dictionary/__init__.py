"""The offline word validators: two word lists, and rules for the English plurals and compounds that lists miss."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from coopbench import UsageError, Validator, hookimpl

if TYPE_CHECKING:
    from spellchecker import SpellChecker

LANGUAGES = ("ar", "de", "en", "es", "eu", "fa", "fr", "it", "lv", "nl", "pt", "ru")
_WITHOUT_LEMMAS = ("ar", "eu")
COMMON = 500
"""The count in pyspellchecker's list from which a word is common."""
PRODUCTIVE = 3
"""Each half of a new compound must have the same place in this many listed ones."""
SHORTEST_HEAD = 3
SHORTEST_TAIL = 4
"""The fewest letters in the first and the second half of a compound."""
SHORTEST_STEM = 4
"""The fewest letters in a word whose plural is accepted without being listed."""
SHORTEST_RESPELT = 6
SHORTEST_WITH_WRONG_VOWEL = 8
"""Shorter words are near too many others to be taken for mistakes."""
_NO_PLAIN_PLURAL = ("s", "x", "z", "h", "y", "ed", "ing")
_BRITISH_PAIRS = ("re", "se")


@lru_cache(maxsize=50_000)
def is_word(word: str, language: str) -> bool:
    """Whether a word exists in one of `LANGUAGES`. Case does not matter.

    A word in pyspellchecker's list exists. So does one in simplemma's, or one of words joined by hyphens.
    English also has regular plurals and closed compounds.
    An English word outside the first list is refused if it looks like a misspelling of a common word.
    """
    word = word.lower()
    if word in _counts(language):
        return True
    if "-" in word:
        if _in_lemmas(word, language):
            return True
        return all(len(part) > 1 and is_word(part, language) for part in word.split("-"))
    if language != "en":
        return _in_lemmas(word, language)
    if _in_lemmas(word, "en"):
        return not _any_common(_respellings(word))
    if not (_is_plural(word) or _is_compound(word)):
        return False
    # A plural is always one edit from its singular, so that is no sign of a mistake.
    neighbours = _checker("en").edit_distance_1(word) - {word[:-1]}
    return not _any_common(neighbours)


@cache
def _checker(language: str) -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language)


def _counts(language: str) -> dict[str, int]:
    return _checker(language).word_frequency.dictionary


def _in_lemmas(word: str, language: str) -> bool:
    import simplemma

    return bool(word) and language not in _WITHOUT_LEMMAS and simplemma.is_known(word, language)


def _any_common(words: Iterable[str]) -> bool:
    return any(_counts("en").get(word, 0) >= COMMON for word in words)


def _respellings(word: str) -> Iterator[str]:
    """What a word would be but for a classic spelling mistake. simplemma lists many: occured, truely.

    The spellings -re, -ise and -ll- are British, not wrong.
    """
    if len(word) < SHORTEST_RESPELT:
        return
    for place in range(1, len(word) - 1):
        head, tail = word[:place], word[place + 2 :]
        letter, after = word[place], word[place + 1]
        yield head + letter + letter + after + tail
        wrongly_doubled = letter == after and letter != "l"
        stray_e = letter == "e" and tail != "" and after not in "aeiou"
        if wrongly_doubled or stray_e:
            yield head + after + tail
        if letter + after not in _BRITISH_PAIRS:
            yield head + after + letter + tail
        if letter in "aei" and len(word) >= SHORTEST_WITH_WRONG_VOWEL:
            for vowels in ("a", "e", "i", "ea"):
                yield head + vowels + after + tail


def _is_plural(word: str) -> bool:
    if not word.endswith("s"):
        return False
    stem = word.removesuffix("s")
    if len(stem) < SHORTEST_STEM or stem.endswith(_NO_PLAIN_PLURAL):
        return False
    return stem in _counts("en") or _in_lemmas(stem, "en") or _is_compound(stem)


def _halves(word: str) -> list[tuple[str, str]]:
    """Every way to cut a word into two common ones."""
    counts = _counts("en")
    halves = []
    for cut in range(SHORTEST_HEAD, len(word) - SHORTEST_TAIL + 1):
        head, tail = word[:cut], word[cut:]
        if counts.get(head, 0) >= COMMON and counts.get(tail, 0) >= COMMON:
            halves.append((head, tail))
    return halves


@cache
def _productivity() -> tuple[Counter[str], Counter[str]]:
    """How many listed compounds each word begins, and how many it ends."""
    heads: Counter[str] = Counter()
    tails: Counter[str] = Counter()
    for word in _counts("en"):
        for head, tail in _halves(word):
            heads[head] += 1
            tails[tail] += 1
    return heads, tails


def _is_compound(word: str) -> bool:
    halves = _halves(word)
    if not halves:
        return False  # before `_productivity`, whose first call reads the whole list
    heads, tails = _productivity()
    return any(heads[head] >= PRODUCTIVE and tails[tail] >= PRODUCTIVE for head, tail in halves)


def connect(language: str) -> Callable[[Sequence[str]], list[str]]:
    """A function that returns those of its words that do not exist. Raises `UsageError` for an unknown language."""
    if language not in LANGUAGES:
        raise UsageError(
            f"dictionary has no language {language!r}; choose from {', '.join(LANGUAGES)}, or another validator"
        )
    return lambda words: [word for word in words if not is_word(word, language)]


@hookimpl
def coopbench_validators() -> list[Validator]:
    return [
        Validator(name="dictionary", summary=f"offline word lists for {', '.join(LANGUAGES)}", connect=connect),
        Validator(name="none", summary="accepts every word", connect=lambda language: lambda words: []),
    ]
