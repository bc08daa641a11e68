"""Keys and values that were computed before, so that shared rules and earlier turns are not read again."""

import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

Past = list[Tensor]
"""Each layer's keys and then its values, as heads × tokens × features."""
TENSORS_A_LAYER = 2


def length(past: Past) -> int:
    """How many tokens a past covers."""
    return past[0].shape[1] if past else 0


def shared(one: Sequence[int] | NDArray[np.int64], other: Sequence[int] | NDArray[np.int64]) -> int:
    """How many tokens two sequences start with in common."""
    size = min(len(one), len(other))
    differs = np.not_equal(one[:size], other[:size])
    # The extra True stands for the end, where the sequences agree throughout.
    return int(np.append(differs, True).argmax())


class _Entry(NamedTuple):
    """A past, the tokens that it covers and the memory that it takes."""

    tokens: NDArray[np.int64]
    past: Past
    bytes: int


class Prefixes:
    """The latest past of each conversation, within a bound on memory. The oldest go first."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        """The memory that the kept keys and values take."""
        return sum(entry.bytes for entry in self._entries.values())

    def longest(self, tokens: Sequence[int]) -> Past:
        """The past of as many of `tokens` as any entry starts with."""
        wanted = np.array(tokens)
        with self._lock:
            matches = [(shared(wanted, entry.tokens), entry.past) for entry in self._entries.values()]
        size, past = max(matches, key=lambda match: match[0], default=(0, []))
        return [tensor[:, :size] for tensor in past] if size else []

    def keep(self, owner: Hashable, tokens: Sequence[int], past: Past) -> None:
        """Replace the entry of `owner`. Then drop the oldest entries, even this one, until the rest fit."""
        with self._lock:
            self._entries.pop(owner, None)  # so that the new entry goes last
            covered = np.array(tokens[: length(past)])
            self._entries[owner] = _Entry(covered, past, sum(tensor.nbytes for tensor in past))
            while self.bytes > self.most_bytes:
                oldest = next(iter(self._entries))
                del self._entries[oldest]

    def rename(self, owner: Hashable, heir: Hashable) -> None:
        """Pass the entry of `owner`, if it has one, to `heir`. It replaces the heir's, and counts as the newest."""
        with self._lock:
            if owner in self._entries:
                self._entries.pop(heir, None)
                self._entries[heir] = self._entries.pop(owner)

    def clear(self) -> None:
        """Drop every entry."""
        with self._lock:
            self._entries.clear()
