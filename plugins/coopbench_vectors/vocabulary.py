"""The words that have vectors. Both tables have a row for each, the spoken words first."""

import re
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
_ENDINGS = ("s", "es", "ed", "ing", "ly", "ness", "ful", "y")


@cache
def spoken() -> list[str]:
    """The common, inoffensive words that bots may say, the most frequent first."""
    return (HERE / "spoken.txt").read_text().split()


@cache
def rows() -> dict[str, int]:
    """Each word's row in the tables."""
    return {word: row for row, word in enumerate([*spoken(), *(HERE / "understood.txt").read_text().split()])}


def rows_of(text: str) -> list[int]:
    """The rows whose mean stands for a word or phrase; none if it is unknown."""
    return [row for word in re.split(r"[ -]", text.lower().removesuffix("'s")) for row in _parts(word)]


def _parts(word: str) -> list[int]:
    known = rows()
    for stem in (word, *map(word.removesuffix, _ENDINGS)):
        if stem in known:
            return [known[stem]]
    halves = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)]
    compounds = [[known[head], known[tail]] for head, tail in halves if head in known and tail in known]
    return min(compounds, key=max, default=[])
