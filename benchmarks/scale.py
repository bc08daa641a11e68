"""Speed among bots, and how time and memory grow with a run."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import coopbench

from .processes import COOPBENCH, Cost, Row, timed

SERIES = 200
LARGE_GROUP = 17
BYTES_A_KB = 1000


def bots() -> Iterator[Row]:
    """The moves a second among bots, and how a record grows when its rounds double."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        coopbench.run("gbs", players="bot/random", episodes=SERIES, out=out)
        seconds = time.perf_counter() - start
        moves = sum(len(record.moves) for record in coopbench.load(out))
    rates = moves / seconds, moves / _seconds_in_memory()
    yield "Moves among the gbs bots: `run` into a folder against `deal` in memory", *rates, "a second"
    yield f"Record of {LARGE_GROUP} players: 150 rounds against 75", _record_size(games=10), _record_size(games=5), "kB"


def _seconds_in_memory() -> float:
    """For the very same episodes."""
    bot = coopbench.Registry().games["gbs"].bots["random"]
    start = time.perf_counter()
    for episode in coopbench.deal("gbs", SERIES, partners="panel", split="test"):
        while not episode.done:
            for request in episode.pending:
                episode.submit(request.seat, bot(request.view, Random(request.seed)))
    return time.perf_counter() - start


def _record_size(games: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        settings = {"group_size": LARGE_GROUP, "games": games, "max_rounds": 15}
        coopbench.run("gbs", seats=["bot/random"] * LARGE_GROUP, episodes=1, settings=settings, out=out)
        return Path(out, "episodes.jsonl").stat().st_size / BYTES_A_KB


def growth() -> Iterator[Row]:
    """The time and peak memory of `run`, `verify` and `leaderboard`, at ten times the episodes."""
    small, large = _commands(episodes=10_000), _commands(episodes=100_000)
    for name in small:
        yield f"`{name}`: 100,000 episodes against 10,000", large[name].seconds, small[name].seconds, "s"
        yield f"`{name}`: peak memory, likewise", large[name].peak_mb, small[name].peak_mb, "MB"


def _commands(episodes: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as out:
        flags = ["codenames", "-p", "bot/random", "--with", "self", "--episodes", episodes, "--out", out]
        costs = {"run": timed(COOPBENCH, "run", *flags)}
        for name in ("verify", "leaderboard"):
            costs[name] = timed(COOPBENCH, name, out)
        return costs
