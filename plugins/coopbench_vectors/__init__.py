"""Frozen tables of word vectors: the word games' anchors think with them, and analyses use them by default.

Every table has a row for each of its words, the spoken ones first.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from coopbench import Embed, Embedder, UsageError, hookimpl

if TYPE_CHECKING:
    from .geometry import Space

__all__ = ["ONE", "commonness", "count_unknown", "listed", "space", "spoken"]

ONE = 256**2
"""The similarity of a word to itself."""
HERE = Path(__file__).parent
WORD_FILES = {
    "minilm": ("spoken.txt", "understood.txt"),
    "mpnet": ("spoken.txt", "understood.txt"),
    "joined": ("spoken.txt", "understood.txt", "further.txt"),
}
_ENDINGS = ("s", "es", "ed", "ing", "ly", "ness", "ful", "y")


@cache
def space(name: str) -> "Space":
    """The table `minilm`, `mpnet` or `joined`, which is loaded once."""
    from .geometry import Space

    return Space(name)


def listed(word: str, table: str) -> str | None:
    """The table's own entry for a word or its plural. Unlike `Space.vector`, this never takes a word apart."""
    plain = word.lower().removesuffix("'s").replace("-", "")
    for form in plain, plain.removesuffix("s"):
        if form in rows(table):
            return form
    return None


def commonness(word: str) -> int:
    """A word's place by how often it is used, from 0. One that no table has comes after all that they do."""
    return rows("joined").get(word, len(rows("joined")))


def count_unknown(words: Sequence[str], table: str) -> tuple[int, int]:
    """How many of `words` have no vector, and how many there are."""
    return sum(not rows_of(word, table) for word in words), len(words)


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


def _connect(name: str) -> Embed:
    if name not in WORD_FILES:
        raise UsageError(f"unknown table {name!r}; choose from: {', '.join(WORD_FILES)}")
    return lambda words: {word: space(name).vector(word) for word in words if rows_of(word, name)}


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    summary = "the shipped tables: table/minilm (the default), table/mpnet and table/joined"
    return [Embedder(name="table", summary=summary, connect=_connect, default="minilm", cached=False)]
