"""What the harness adds to a call, beside raw aiohttp, bare litellm and Inspect AI."""

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

from .processes import COOPBENCH, ROOT, Row, inspect_bin, timed


@contextmanager
def mock_server(latency: float) -> Iterator[str]:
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
    """Milliseconds of CPU a call, and seconds in all."""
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
    games = {"aiohttp": 400, "local": 400, "inspect": 20}
    with mock_server(0) as url:
        rounds = [{name: play(warm_up(name, url, count, 32))[0] for name, count in games.items()} for _ in range(3)]
        pairs = [side_by_side(warm_up("openai", url, 40, 32), warm_up("litellm", url, 40, 32)) for _ in range(3)]
    cpu = {client: median(each[client] for each in rounds) for client in games}
    yield "CPU a call: `local/` against raw aiohttp", cpu["local"], cpu["aiohttp"], "ms"
    yield "CPU a call: `local/` against Inspect", cpu["local"], cpu["inspect"], "ms"
    ours, bare = sorted(pairs, key=lambda pair: pair[0] / pair[1])[1]
    yield "CPU a call: `openai/` against bare litellm", ours, bare, "ms"


def in_flight() -> Iterator[Row]:
    with mock_server(0.2) as url:
        ours, raw = (play(warm_up(client, url, 1024, 256))[1] for client in ("local", "aiohttp"))
    yield "20,480 calls of 200 ms, 256 in flight: `local/` against raw aiohttp", ours, raw, "s"


def start_up() -> Iterator[Row]:
    commands = {"--help": [COOPBENCH, "--help"], "list": [COOPBENCH, "list"], "": [inspect_bin() / "inspect", "--help"]}
    rounds = [{name: timed(*command)[0] for name, command in commands.items()} for _ in range(7)]
    seconds = {name: median(each[name] for each in rounds) for name in commands}
    for name in "--help", "list":
        yield f"`coopbench {name}` against `inspect --help`", seconds[name], seconds[""], "s"
