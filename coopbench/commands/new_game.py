"""`new_game`: a package with a small working game in it."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

from ..errors import UsageError
from ..files import Location
from ..registry import Registry

LONGEST_NAME = 40

TEMPLATE = Path(__file__).parent / "game_template"
FILES = {
    "pyproject.toml.txt": "pyproject.toml",
    "README.md.txt": "README.md",
    "game.py.txt": "{module}/__init__.py",
    "test_game.py.txt": "tests/test_game.py",
}


def new_game(name: str, parent: Location = ".") -> Path:
    """Write the package `parent/coopbench-NAME`, and return its folder."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > LONGEST_NAME:
        raise UsageError(f"{name!r} cannot name a game; use lower-case letters, digits and hyphens, as in my-game")
    folder, module = Path(parent, f"coopbench-{name}"), f"coopbench_{name.replace('-', '_')}"
    if folder.exists():
        raise UsageError(f"{folder} exists already")
    if name in Registry().games or importlib.util.find_spec(module):
        raise UsageError(f"a game or plugin named {name} is installed already; choose another name")

    for source, target in FILES.items():
        path = folder / target.format(module=module)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (TEMPLATE / source).read_text("utf-8")
        path.write_text(text.replace("__NAME__", name).replace("__MODULE__", module), "utf-8")
    (folder / module / "py.typed").touch()
    # The golden transcript is made in another process, so that this one is not left with a module that will be edited.
    record = f"import {module}, coopbench.testing; coopbench.testing.faults({module}.GAME, record=True)"
    subprocess.run([sys.executable, "-B", "-c", record], cwd=folder, check=True)
    return folder
