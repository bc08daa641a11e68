"""How alike two words are in their letters alone."""

import re
import unicodedata
from functools import lru_cache

from coopbench import caseless

_ACCENT = re.compile("[\u0300-\u036f]")
_LATIN_NAME = re.compile(r"LATIN .*?\b([A-Z])\b")


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Without letter case, accents, or fancy forms of Latin letters: Ørbït and ᴏʀʙɪᴛ are both orbit."""
    letters = []
    for char in _ACCENT.sub("", unicodedata.normalize("NFD", caseless(text))):
        latin = None if char.isascii() else _LATIN_NAME.match(unicodedata.name(char, ""))
        letters.append(latin[1].lower() if latin else char)
    return unicodedata.normalize("NFC", "".join(letters))


@lru_cache(maxsize=20_000)
def pieces(text: str) -> tuple[str, ...]:
    """The plain words of a phrase or a hyphenated word, and all of them run together."""
    words = re.findall(r"[^ '._&\u200c\u200d-]+", plain(text).removesuffix("'s"))
    return tuple(dict.fromkeys([*words, "".join(words)]))


@lru_cache(maxsize=20_000)
def is_latin(text: str) -> bool:
    """Whether all its letters are those of the Latin alphabet, accented or not."""
    return all(unicodedata.name(char, "").startswith("LATIN") for char in text if char.isalpha())


def is_near(one: str, other: str) -> bool:
    """Whether one could be a misspelling of the other: a slip apart, or two slips in a long word."""
    from rapidfuzz.distance import OSA

    longest = max(len(one), len(other))
    return longest >= 4 and OSA.distance(one, other) <= (2 if longest >= 7 else 1)


def shared_start(one: str, other: str) -> int:
    """How many letters the two begin with alike."""
    from rapidfuzz.distance import Prefix

    return Prefix.similarity(one, other)


@lru_cache(maxsize=200_000)
def look_alike(clue: str, card: str) -> bool:
    """Whether a clue may have been picked for its letters. This is generous, and refuses nothing."""
    for said in pieces(clue):
        for word in pieces(card):
            runs = [word[start : start + 4] for start in range(max(1, len(word) - 3))]
            is_part = len(said) >= 3 and said in word
            if is_part or any(run in said for run in runs) or shared_start(said, word) >= 3 or is_near(said, word):
                return True
    return False
