"""Timing commands, and the environment that Inspect runs in."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
COOPBENCH = Path(sys.executable).with_name("coopbench")
Row = tuple[str, float, float, str]
"""What was measured, the result, its baseline and their unit."""
KB_A_MB = 1024

_PARENT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    """A command's wall time and peak memory. The memory is in MB on Linux only."""

    seconds: float
    peak_mb: float


def timed(*command: object) -> Cost:
    """Run a command and discard its output. Raises `CalledProcessError` if it fails."""
    # A child starts from its parent's peak, so the parent must be a small process and not this one.
    output = subprocess.check_output([sys.executable, "-S", "-c", _PARENT, *map(str, command)])
    seconds, peak_kb = output.split()
    return Cost(float(seconds), int(peak_kb) / KB_A_MB)


def inspect_bin() -> Path:
    """The folder of Inspect AI's programs. It is installed if it is missing.

    It gets an environment of its own, so that neither side's dependencies slow the other.
    """
    folder = Path(os.environ.get("INSPECT_VENV", ROOT / "build" / "inspect"))
    if not (folder / "bin" / "inspect").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", "inspect-ai", "openai"], check=True)
    return folder / "bin"
