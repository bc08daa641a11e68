"""Timing commands, and the environment that Inspect runs in."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
COOPBENCH = Path(sys.executable).with_name("coopbench")
Row = tuple[str, float, float, str]
"""What was measured, the result, its baseline and their unit."""

_PARENT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(*command: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB (on Linux)."""
    # A child starts from its parent's peak, so the parent must be a small process and not this one.
    seconds, peak = subprocess.check_output([sys.executable, "-S", "-c", _PARENT, *map(str, command)]).split()
    return float(seconds), int(peak) / 1024


def inspect_bin() -> Path:
    """Inspect AI gets an environment of its own, so that neither side's dependencies slow the other."""
    folder = Path(os.environ.get("INSPECT_VENV", ROOT / "build" / "inspect"))
    if not (folder / "bin" / "inspect").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", "inspect-ai", "openai"], check=True)
    return folder / "bin"
