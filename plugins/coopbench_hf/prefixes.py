"""Keys and values that were computed before, so that shared rules and earlier turns are not read again."""

import threading
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

Past = list[Tensor]
"""Each layer's keys and then its values, as heads × tokens × features."""


def length(past: Past) -> int:
    return past[0].shape[1] if past else 0


def shared(one: Sequence[int] | NDArray[np.int64], other: Sequence[int] | NDArray[np.int64]) -> int:
    """How many tokens two sequences start with in common."""
    size = min(len(one), len(other))
    return int(np.append(np.not_equal(one[:size], other[:size]), True).argmax())


class Prefixes:
    """The latest past of each conversation, within a bound on memory. The oldest go first."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._entries: dict[Hashable, tuple[NDArray[np.int64], Past, int]] = {}
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        return sum(size for _, _, size in self._entries.values())

    def longest(self, tokens: Sequence[int]) -> Past:
        """The past of as many of `tokens` as any entry starts with."""
        wanted = np.array(tokens)
        with self._lock:
            matches = [(shared(wanted, held), past) for held, past, _ in self._entries.values()]
        size, past = max(matches, key=lambda match: match[0], default=(0, []))
        return [tensor[:, :size] for tensor in past] if size else []

    def keep(self, owner: Hashable, tokens: Sequence[int], past: Past) -> None:
        with self._lock:
            self._entries.pop(owner, None)
            self._entries[owner] = (np.array(tokens[: length(past)]), past, sum(tensor.nbytes for tensor in past))
            while self.bytes > self._most_bytes:
                del self._entries[next(iter(self._entries))]

    def rename(self, owner: Hashable, heir: Hashable) -> None:
        with self._lock:
            if owner in self._entries:
                self._entries.pop(heir, None)
                self._entries[heir] = self._entries.pop(owner)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
