"""Similarity between words, the same on every machine."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .vocabulary import HERE, rows_of, spoken

Array = NDArray[np.float32]


class Space:
    """All values are integers below 2**24, which float32 holds exactly. So sums are exact in any order."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._table: NDArray[np.int8] = np.load(HERE / f"{name}.npy")
        self._spoken = np.ascontiguousarray(self._table[: len(spoken())].T, np.float32)
        # Bots meet the same words again and again. This many rows take about 25 MB.
        self._to_spoken = lru_cache(maxsize=1024)(self._one_to_spoken)

    def vector(self, word: str) -> Array:
        """Zero for an unknown word."""
        rows = rows_of(word, self._name)
        if len(rows) == 1:
            return np.asarray(self._table[rows[0]], np.float32)
        return np.asarray(self._table[rows].sum(axis=0, dtype=np.int32) // max(1, len(rows)), np.float32)

    def similarities(self, word: str, others: Sequence[str]) -> list[float]:
        """The similarity of `word` to each of `others`; 0 where either is unknown."""
        vector = self.vector(word)
        return [float(vector @ self.vector(other)) for other in others]

    def to_spoken(self, words: Sequence[str], broad: bool = False) -> Array:
        """The similarity of each of `words` (rows) to each spoken word (columns).

        `broad` counts the leading half of the components twice. Other minds share those more than the rest.
        """
        return np.array([self._to_spoken(word, broad) for word in words])

    def best_first(self, merits: Array) -> Iterator[tuple[str, float]]:
        """The spoken words by falling merit; among equals, the more frequent first."""
        merits = merits.copy()
        for _ in merits:
            row = int(merits.argmax())
            yield spoken()[row], float(merits[row])
            merits[row] = -np.inf

    def _one_to_spoken(self, word: str, broad: bool) -> Array:
        vector = self.vector(word)
        if broad:
            vector[: len(vector) // 2] *= 2
        return np.asarray(vector @ self._spoken)
