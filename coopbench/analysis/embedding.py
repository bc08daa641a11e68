"""Word vectors for the analyses: of length 1, cached on disk, and counted."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ..contracts.errors import UsageError
from ..contracts.player import Options
from ..play.retry import Channel
from ..play.threads import in_thread, run_blocking
from ..registry import Registry, serving

Vector = NDArray[np.float32]
BATCH = 256


class Vectors:
    def __init__(self, spec: str | None, registry: Registry) -> None:
        defaults = (f"{each.name}/{each.default}" for each in registry.embedders if each.default)
        if not (spec := spec or next(defaults, None)):
            raise UsageError("no installed embedder is a default; choose one with --embedder")
        embedder, model = serving(registry.embedders, spec)
        self.spec = spec
        self.asked: set[str] = set()
        self._embed = embedder.connect(model)
        self._cached = embedder.cached and not Path(model).is_dir()  # a folder's content can change
        self._known: dict[str, Vector | None] = {}

    def __call__(self, words: Sequence[str]) -> dict[str, Vector]:
        self.asked.update(words)
        new = sorted(set(words) - self._known.keys())
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            found = self._through_cache(batch) if self._cached else self._fetch(batch)
            self._known |= {word: found.get(word) for word in batch}
        return {word: vector for word in words if (vector := self._known[word]) is not None}

    def coverage(self) -> str:
        known = sum(self._known.get(word) is not None for word in self.asked)
        return f"Embedder {self.spec} covers {known} of {len(self.asked)} words ({known / len(self.asked):.1%})."

    def _fetch(self, words: list[str]) -> dict[str, Vector]:
        channel = Channel(f"the embedder {self.spec}", Options().attempts, 1)
        found = run_blocking(channel.call(partial(in_thread, partial(self._embed, words))))
        vectors = {word: np.asarray(vector, np.float32) for word, vector in found.items()}
        return {word: vector / np.linalg.norm(vector) for word, vector in vectors.items() if vector.any()}

    def _through_cache(self, words: list[str]) -> dict[str, Vector]:
        path = user_cache_path("coopbench", ensure_exists=True) / "embeddings.sqlite"
        with closing(sqlite3.connect(path, timeout=30)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (spec, word, vector, PRIMARY KEY (spec, word))")
            query = f"SELECT word, vector FROM vectors WHERE spec = ? AND word IN ({','.join('?' * len(words))})"
            found = {word: np.frombuffer(blob, np.float32) for word, blob in cache.execute(query, [self.spec, *words])}
            missing = [word for word in words if word not in found]
            fetched = self._fetch(missing) if missing else {}
            rows = [(self.spec, word, vector.tobytes()) for word, vector in fetched.items()]
            cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return found | fetched
