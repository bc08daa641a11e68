"""Speed among bots, and how time and memory grow with a run."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import coopbench

from .processes import COOPBENCH, Row, timed


def bots() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        coopbench.run("gbs", episodes=50, out=out)
        seconds = time.perf_counter() - start
        moves = sum(len(record.moves) for record in coopbench.load(out))
    yield "Recorded moves among the gbs bots, against the goal", moves / seconds, 10_000, "a second"
    yield "Record of 17 players: 150 rounds against 75", _record_size(games=10), _record_size(games=5), "kB"


def _record_size(games: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        coopbench.run(
            "gbs", seats=["bot/random"] * 17, episodes=1, settings={"group_size": 17, "games": games}, out=out
        )
        return Path(out, "episodes.jsonl").stat().st_size / 1000


def growth() -> Iterator[Row]:
    small, large = _commands(10_000), _commands(100_000)
    for name in small:
        yield f"`{name}`: 100,000 episodes against 10,000", large[name][0], small[name][0], "s"
        yield f"`{name}`: peak memory, likewise", large[name][1], small[name][1], "MB"


def _commands(episodes: int) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as out:
        flags = ["codenames", "-p", "bot/random", "--with", "self", "--episodes", episodes, "--out", out]
        ran = timed(COOPBENCH, "run", *flags)
        return {"run": ran} | {name: timed(COOPBENCH, name, out) for name in ("verify", "leaderboard")}
