"""Timing commands, and the environment that Inspect runs in."""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
COOPBENCH = Path(sys.executable).with_name("coopbench")
Row = tuple[str, float, float, str]
"""What was measured, the result, its baseline and their unit."""


def timed(*command: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB (on Linux)."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def inspect_bin() -> Path:
    """Inspect AI gets an environment of its own, so that neither side's dependencies slow the other."""
    folder = Path(os.environ.get("INSPECT_VENV", ROOT / "build" / "inspect"))
    if not (folder / "bin" / "inspect").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", "inspect-ai", "openai"], check=True)
    return folder / "bin"
