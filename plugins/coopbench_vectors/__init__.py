"""Two frozen tables of word vectors: the word games' anchors think with them, and analyses use them by default."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from coopbench import Embed, Embedder, UsageError, hookimpl

from .vocabulary import rows_of, spoken

if TYPE_CHECKING:
    from .geometry import Space

__all__ = ["ONE", "space", "spoken", "unknown_share"]

NAMES = ("minilm", "mpnet")
ONE = 256**2
"""The similarity of a word to itself."""


@cache
def space(name: str) -> "Space":
    """The table `minilm` or `mpnet`, which is loaded once."""
    from .geometry import Space

    return Space(name)


def unknown_share(words: Sequence[str]) -> tuple[int, int]:
    """How many of `words` have no vector, and how many there are."""
    return sum(not rows_of(word) for word in words), len(words)


def _connect(name: str) -> Embed:
    if name not in NAMES:
        raise UsageError(f"unknown table {name!r}; choose from: {', '.join(NAMES)}")
    return lambda words: {word: space(name).vector(word) for word in words if rows_of(word)}


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    """`table`, which is the default."""
    summary = "the shipped tables: table/minilm (the default) and table/mpnet"
    return [Embedder(name="table", summary=summary, connect=_connect, default="minilm", cached=False)]
