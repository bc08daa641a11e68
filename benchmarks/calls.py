"""What the harness adds to a call, beside raw aiohttp, bare litellm and Inspect AI."""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

from .processes import COOPBENCH, ROOT, Row, inspect_bin, timed

CPU_REPEATS = 3
START_UP_REPEATS = 7
"""Each figure is the median of this many."""
CPU_IN_FLIGHT = 32
CPU_GAMES = {"aiohttp": 400, "local": 400, "inspect": 20}
SIDE_BY_SIDE_GAMES = 40


@contextmanager
def mock_server(latency: float) -> Iterator[str]:
    """The URL of a server that answers after `latency` seconds. The server stops when the block ends."""
    command = [sys.executable, "-m", "benchmarks.server", str(latency)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip() if server.stdout else ""
        finally:
            server.kill()


def warm_up(client: str, url: str, games: int, in_flight: int) -> subprocess.Popen[str]:
    """A client that is ready to play, and starts when its input closes."""
    python = str(inspect_bin() / "python") if client == "inspect" else sys.executable
    command = [python, "-m", "benchmarks.clients", client, url, str(games), str(in_flight)]
    process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    if "ready\n" not in (process.stdout or ()):
        raise RuntimeError(f"{client} failed to start")
    return process


def play(client: subprocess.Popen[str]) -> tuple[float, float]:
    """Let a warm client play. Returns its milliseconds of CPU a call, and its seconds in all."""
    output, _ = client.communicate()
    if client.returncode:
        raise subprocess.CalledProcessError(client.returncode, client.args)
    cpu, wall = output.split()[-2:]
    return 1000 * float(cpu), float(wall)


def side_by_side(*clients: subprocess.Popen[str]) -> list[float]:
    """CPU a call of clients that share a core, so that a change in the machine's speed affects them alike."""
    if sys.platform == "linux":
        for client in clients:
            os.sched_setaffinity(client.pid, {max(os.sched_getaffinity(0))})
    with ThreadPoolExecutor() as pool:
        return [cpu for cpu, _ in pool.map(play, clients)]


def cpu_a_call() -> Iterator[Row]:
    """The client's CPU time for one call, to a server that answers at once."""
    samples: dict[str, list[float]] = {client: [] for client in CPU_GAMES}
    pairs = []
    with mock_server(latency=0) as url:
        for _ in range(CPU_REPEATS):
            for client, games in CPU_GAMES.items():
                milliseconds, _seconds = play(warm_up(client, url, games, CPU_IN_FLIGHT))
                samples[client].append(milliseconds)
        for _ in range(CPU_REPEATS):
            clients = [warm_up(client, url, SIDE_BY_SIDE_GAMES, CPU_IN_FLIGHT) for client in ("openai", "litellm")]
            pairs.append(side_by_side(*clients))
    cpu = {client: median(values) for client, values in samples.items()}
    yield "CPU a call: `local/` against raw aiohttp", cpu["local"], cpu["aiohttp"], "ms"
    yield "CPU a call: `local/` against Inspect", cpu["local"], cpu["inspect"], "ms"
    by_ratio = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    ours, bare = by_ratio[CPU_REPEATS // 2]
    yield "CPU a call: `openai/` against bare litellm", ours, bare, "ms"


def in_flight() -> Iterator[Row]:
    """The wall time of many calls at once, to a slow server."""
    with mock_server(latency=0.2) as url:
        _, ours = play(warm_up("local", url, games=1024, in_flight=256))
        _, raw = play(warm_up("aiohttp", url, games=1024, in_flight=256))
    yield "20,480 calls of 200 ms, 256 in flight: `local/` against raw aiohttp", ours, raw, "s"


def start_up() -> Iterator[Row]:
    """The wall time of commands that do no work, each in a new process."""
    commands = {
        "--help": [COOPBENCH, "--help"],
        "list": [COOPBENCH, "list"],
        "inspect": [inspect_bin() / "inspect", "--help"],
    }
    samples: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(START_UP_REPEATS):
        for name, command in commands.items():
            samples[name].append(timed(*command).seconds)
    baseline = median(samples["inspect"])
    for name in "--help", "list":
        yield f"`coopbench {name}` against `inspect --help`", median(samples[name]), baseline, "s"
