"""Running the games' own analyses, with word vectors that are of length 1, cached on disk, and counted."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..contracts.metrics import Analysis, Plot, Table
from ..contracts.player import Options
from ..errors import UsageError
from ..files import WordCache
from ..format.identity import names_game
from ..format.record import Record
from ..frozen import digest
from ..models.retries import Channel
from ..registry import Registry, serving
from ..threads import in_thread, run_blocking
from .boards import Findings
from .tally import Tally, TeamTally

Vector = NDArray[np.float32]
BATCH = 96
"""Gemini takes at most 100 texts a request, and Cohere 96."""

MOST_EPISODES = 5_000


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


@dataclass(frozen=True)
class SampledRecords:
    """The first instances of each team, up to `MOST_EPISODES`. They are read again at each iteration."""

    tally: Tally
    teams: Sequence[TeamTally]

    def __iter__(self) -> Iterator[Record]:
        # Each team's first episode, then each team's second, and so on.
        rounds = zip_longest(*(_places(team) for team in self.teams))
        places = (place for one_round in rounds for place in one_round if place is not None)
        return self.tally.records(islice(places, MOST_EPISODES))


def _places(team: TeamTally) -> Iterator[tuple[int, int]]:
    return map(team.place, sorted(range(len(team.indices)), key=team.indices.__getitem__))


def _require_sound(found: Sequence[object]) -> None:
    for each in found:
        if not isinstance(each, Table | Plot):
            raise TypeError(f"it gave a {type(each).__name__}, not a Table or a Plot")
        if isinstance(each, Table) and (not each.columns or any(len(row) != len(each.columns) for row in each.rows)):
            raise ValueError(f"each row of the table {each.title!r} must have one cell for each column")


def findings(tally: Tally, analysis: Analysis, vectors: Vectors) -> Iterator[Findings]:
    """What an analysis finds in each protocol of its game. If it fails, that is a note and not an error."""
    groups: defaultdict[str, list[TeamTally]] = defaultdict(list)
    for team in tally.teams.values():
        terms = tally.protocols[team.protocol]
        if names_game(analysis.game, terms) and team.indices and not terms.control:
            shared = {key: fact for key, fact in terms.facts.items() if key not in analysis.across}
            groups[digest(shared)].append(team)
    for teams in groups.values():
        sample, notes = SampledRecords(tally, teams), []
        vectors.asked.clear()
        try:
            found = list(analysis.analyse(sample, vectors))
            _require_sound(found)
            json.dumps([each.model_dump() for each in found], allow_nan=False)  # or the whole report would fail later
        except Exception as error:
            found, notes = [], [f"The analysis {analysis.name} failed: {type(error).__name__}: {error}"[:600]]
        if found and vectors.asked:
            notes.append(vectors.coverage())
        total = sum(len(team.indices) for team in teams)
        if total > MOST_EPISODES:
            notes.append(f"From a sample: {MOST_EPISODES:,} of {total:,} episodes, each team's first instances.")
        if found or notes:
            yield Findings(
                game=tally.protocols[teams[0].protocol].game,
                name=analysis.name,
                protocols=tuple(dict.fromkeys(team.protocol for team in teams)),
                tables=tuple(each for each in found if isinstance(each, Table)),
                plots=tuple(each for each in found if isinstance(each, Plot)),
                notes=tuple(notes),
            )
