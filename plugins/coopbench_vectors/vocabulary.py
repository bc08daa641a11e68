"""The words that have vectors. Every table has a row for each of its words, the spoken ones first."""

import re
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
WORD_FILES = {
    "minilm": ("spoken.txt", "understood.txt"),
    "mpnet": ("spoken.txt", "understood.txt"),
    "joined": ("spoken.txt", "understood.txt", "further.txt"),
}
_ENDINGS = ("s", "es", "ed", "ing", "ly", "ness", "ful", "y")


@cache
def spoken() -> list[str]:
    """The common, inoffensive words that bots may say, the most frequent first."""
    return (HERE / "spoken.txt").read_text().split()


def rows(table: str) -> dict[str, int]:
    """Each word's row in a table."""
    return _rows(WORD_FILES[table])


def rows_of(text: str, table: str) -> list[int]:
    """The rows whose mean stands for a word or phrase; none if it is unknown."""
    if text in rows(table) and text.isalpha():
        return [rows(table)[text]]
    words = re.split(r"[ -]", text.lower().removesuffix("'s"))
    return [row for word in words for row in _parts(word, rows(table))]


@cache
def _rows(files: tuple[str, ...]) -> dict[str, int]:
    words = [word for name in files for word in (HERE / name).read_text().split()]
    return {word: row for row, word in enumerate(words)}


def _parts(word: str, known: dict[str, int]) -> list[int]:
    """A word's own row, or its stem's, or those of the two commonest words that it is made of."""
    for stem in (word, *map(word.removesuffix, _ENDINGS)):
        if stem in known:
            return [known[stem]]
    halves = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)]
    compounds = [[known[head], known[tail]] for head, tail in halves if head in known and tail in known]
    return min(compounds, key=max, default=[])
