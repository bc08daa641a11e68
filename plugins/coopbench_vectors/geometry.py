"""Similarity between words, the same on every machine."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .vocabulary import HERE, rows_of, spoken

Array = NDArray[np.float32]


class Space:
    """All values are integers below 2**24, which float32 holds exactly. So sums are exact in any order."""

    def __init__(self, name: str) -> None:
        self._table: NDArray[np.int8] = np.load(HERE / f"{name}.npy")
        self._spoken = self._table[: len(spoken())].astype(np.float32)

    def vector(self, word: str) -> Array:
        """Zero for an unknown word."""
        parts = self._table[rows_of(word)]
        return np.asarray(parts.sum(axis=0, dtype=np.int32) // max(1, len(parts)), np.float32)

    def similarities(self, word: str, others: Sequence[str]) -> list[float]:
        """The similarity of `word` to each of `others`; 0 where either is unknown."""
        vector = self.vector(word)
        return [float(vector @ self.vector(other)) for other in others]

    def to_spoken(self, words: Sequence[str], broad: bool = False) -> Array:
        """The similarity of each of `words` (rows) to each spoken word (columns).

        `broad` counts the leading half of the components twice. Other minds share those more than the rest.
        """
        vectors = np.stack([self.vector(word) for word in words])
        vectors[:, : vectors.shape[1] // 2] *= 1 + broad
        return np.asarray(vectors @ self._spoken.T)

    def best_first(self, merits: Array) -> Iterator[tuple[str, float]]:
        """The spoken words by falling merit; among equals, the more frequent first."""
        merits = merits.copy()
        for _ in merits:
            row = int(merits.argmax())
            yield spoken()[row], float(merits[row])
            merits[row] = -np.inf
