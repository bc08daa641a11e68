"""What the harness adds to a call, beside raw aiohttp, bare litellm and Inspect AI."""

import subprocess
import sys
from collections.abc import Iterator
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


def play(client: str, url: str, games: int, in_flight: int) -> tuple[float, float]:
    """Milliseconds of CPU a call, and seconds in all."""
    python = str(inspect_bin() / "python") if client == "inspect" else sys.executable
    command = [python, "-m", "benchmarks.clients", client, url, str(games), str(in_flight)]
    cpu, wall = subprocess.check_output(command, cwd=ROOT, text=True).split()[-2:]
    return 1000 * float(cpu), float(wall)


def cpu_a_call() -> Iterator[Row]:
    games = {"aiohttp": 400, "local": 400, "litellm": 40, "openai": 40, "inspect": 20}
    with mock_server(0) as url:
        rounds = [{client: play(client, url, count, 32)[0] for client, count in games.items()} for _ in range(3)]
    cpu = {client: median(each[client] for each in rounds) for client in games}
    yield "CPU a call: `local/` against raw aiohttp", cpu["local"], cpu["aiohttp"], "ms"
    yield "CPU a call: `local/` against Inspect", cpu["local"], cpu["inspect"], "ms"
    yield "CPU a call: `openai/` against bare litellm", cpu["openai"], cpu["litellm"], "ms"


def in_flight() -> Iterator[Row]:
    with mock_server(0.2) as url:
        ours, raw = (play(client, url, 1024, 256)[1] for client in ("local", "aiohttp"))
    yield "20,480 calls of 200 ms, 256 in flight: `local/` against raw aiohttp", ours, raw, "s"


def start_up() -> Iterator[Row]:
    commands = {"--help": [COOPBENCH, "--help"], "list": [COOPBENCH, "list"], "": [inspect_bin() / "inspect", "--help"]}
    rounds = [{name: timed(*command)[0] for name, command in commands.items()} for _ in range(7)]
    seconds = {name: median(each[name] for each in rounds) for name in commands}
    for name in "--help", "list":
        yield f"`coopbench {name}` against `inspect --help`", seconds[name], seconds[""], "s"
