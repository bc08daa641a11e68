"""Frozen tables of word vectors: the word games' anchors think with them, and analyses use them by default."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from coopbench import Embed, Embedder, UsageError, hookimpl

from .vocabulary import WORD_FILES, rows, rows_of, spoken

if TYPE_CHECKING:
    from .geometry import Space

__all__ = ["ONE", "commonness", "count_unknown", "listed", "space", "spoken"]

ONE = 256**2
"""The similarity of a word to itself."""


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


def _connect(name: str) -> Embed:
    if name not in WORD_FILES:
        raise UsageError(f"unknown table {name!r}; choose from: {', '.join(WORD_FILES)}")
    return lambda words: {word: space(name).vector(word) for word in words if rows_of(word, name)}


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    summary = "the shipped tables: table/minilm (the default), table/mpnet and table/joined"
    return [Embedder(name="table", summary=summary, connect=_connect, default="minilm", cached=False)]
