"""The package that a new game starts from."""

import subprocess
import sys
from pathlib import Path

TEMPLATE = Path(__file__).parent / "template"
FILES = {
    "pyproject.toml.txt": "pyproject.toml",
    "README.md.txt": "README.md",
    "game.py.txt": "{module}/__init__.py",
    "test_game.py.txt": "tests/test_game.py",
}


def write_package(folder: Path, name: str, module: str) -> None:
    """Fill in the template for a game's name, and record its golden playthroughs."""
    for source, target in FILES.items():
        path = folder / target.format(module=module)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (TEMPLATE / source).read_text("utf-8")
        path.write_text(text.replace("__NAME__", name).replace("__MODULE__", module), "utf-8")
    (folder / module / "py.typed").touch()
    # In a process of its own, so that this one is not left with a module that is about to be edited.
    record = f"import {module}, coopbench.testing; coopbench.testing.faults({module}.GAME, record=True)"
    subprocess.run([sys.executable, "-B", "-c", record], cwd=folder, check=True)
