"""`new_game`: a package with a small working game in it."""

import importlib.util
import re
from pathlib import Path

from ..errors import UsageError
from ..files.text import Location
from ..registry import Registry
from ..scaffold import write_package

LONGEST_NAME = 40


def new_game(name: str, parent: Location = ".") -> Path:
    """Write the package `parent/coopbench-NAME`, and return its folder."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > LONGEST_NAME:
        raise UsageError(f"{name!r} cannot name a game; use lower-case letters, digits and hyphens, as in my-game")
    folder, module = Path(parent, f"coopbench-{name}"), f"coopbench_{name.replace('-', '_')}"
    if folder.exists():
        raise UsageError(f"{folder} exists already")
    if name in Registry().games or importlib.util.find_spec(module):
        raise UsageError(f"a game or plugin named {name} is installed already; choose another name")
    write_package(folder, name, module)
    return folder
