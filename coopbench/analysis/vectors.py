"""Word vectors for the analyses: of length 1, cached on disk, and counted."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..contracts.player import Options
from ..errors import UsageError
from ..files.cache import WordCache
from ..play.retry import Channel
from ..registry import Registry, serving
from ..threads import in_thread, run_blocking

Vector = NDArray[np.float32]
BATCH = 96
"""Gemini takes at most 100 texts a request, and Cohere 96."""


class Vectors:
    """The `Embed` that analyses are given. `spec` is `NAME/MODEL`, or None for the default embedder."""

    def __init__(self, spec: str | None, registry: Registry) -> None:
        defaults = (f"{each.name}/{each.default}" for each in registry.embedders if each.default)
        spec = spec or next(defaults, None)
        if not spec:
            raise UsageError("no installed embedder is a default; choose one with --embedder")
        embedder, model = serving(registry.embedders, spec)
        self.spec = spec
        self.asked: set[str] = set()
        self._embed = embedder.connect(model)
        self._cached = embedder.cached and not Path(model).is_dir()  # a folder's content can change
        self._known: dict[str, Vector | None] = {}

    def __call__(self, words: Sequence[str]) -> dict[str, Vector]:
        """The vectors of those of `words` that the embedder knows."""
        self.asked.update(words)
        new = sorted(set(words) - self._known.keys())
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            found = self._through_cache(batch) if self._cached else self._fetch(batch)
            self._known |= {word: found.get(word) for word in batch}
        vectors = {word: self._known[word] for word in words}
        return {word: vector for word, vector in vectors.items() if vector is not None}

    def coverage(self) -> str:
        """A sentence on how many of the words in `asked` had a vector."""
        known = sum(self._known.get(word) is not None for word in self.asked)
        return f"Embedder {self.spec} covers {known} of {len(self.asked)} words ({known / len(self.asked):.1%})."

    def _fetch(self, words: list[str]) -> dict[str, Vector]:
        channel = Channel(f"the embedder {self.spec}", Options().attempts, 1)
        found = run_blocking(channel.call(partial(in_thread, partial(self._embed, words))))
        vectors = {word: np.asarray(vector, np.float32) for word, vector in found.items()}
        return {word: vector / np.linalg.norm(vector) for word, vector in vectors.items() if vector.any()}

    def _through_cache(self, words: list[str]) -> dict[str, Vector]:
        cache = WordCache("embeddings", "vectors", self.spec)
        found = {word: np.frombuffer(blob, np.float32) for word, blob in cache.get(words).items()}
        missing = [word for word in words if word not in found]
        fetched = self._fetch(missing) if missing else {}
        cache.put({word: vector.tobytes() for word, vector in fetched.items()})
        return found | fetched
