"""An agent, as a user names it: the function itself, or a file and a name in it."""

import inspect
import re
import secrets
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import UsageError, unknown
from ..files.text import read_text
from ..frozen import digest
from ..keys import safe_message

PYTHON = "python"
_folders: set[Path] = set()
"""Those of all the agents' files that this process has run."""


class Agent:
    """A function or class together with a player's options: `Agent(my_agent, name="careful", timeout=60)`.

    Without options, the function or class can be passed to `run` as it is.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        if not callable(function):
            raise UsageError(f"an agent is a function or a class, and not a {type(function).__name__}")
        self.function, self.options = function, options


def unwrapped(function: Any) -> Any:
    """The function or class inside any `functools.partial`."""
    while isinstance(function, partial):
        function = function.func
    return function


def own_name(function: Any) -> str:
    """What a function, a class or an object is called in its program."""
    inner = unwrapped(function)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def source_hash(function: Any) -> str:
    """Of the file that defines it. Where there is none, as at a prompt, it is never the same twice."""
    inner = unwrapped(function)
    defined = inner if inspect.isroutine(inner) or inspect.isclass(inner) else type(inner)
    try:
        return digest(Path(inspect.getfile(inspect.unwrap(defined))).read_bytes().hex())
    except (OSError, TypeError):
        return secrets.token_hex(6)


class AgentFiles:
    """Runs each file once, however many agents come from it."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}

    def load(self, where: str) -> Callable[..., Any]:
        """The function or class at `FILE.py:NAME`."""
        file, _, name = where.rpartition(":")
        if not file.endswith(".py") or not name:
            raise UsageError(f"write an agent as {PYTHON}/FILE.py:NAME, where NAME is a function or class in that file")
        path = Path(file).expanduser().resolve()
        if path not in self._modules:
            self._modules[path] = _run(path, file)
        names = {key: value for key, value in vars(self._modules[path]).items() if callable(value)}
        if name not in names:
            raise unknown(f"function or class in {file}", name, names)
        function: Callable[..., Any] = names[name]
        return function


def _run(path: Path, file: str) -> ModuleType:
    """From the source, since Python's cache would miss an edit made within the second."""
    source = read_text(file if Path(file).exists() else path)
    _require_own_neighbours(path, source)
    module = ModuleType(f"_agents_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look a class's module up there
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))  # as for a script, so that it can import its neighbours
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise UsageError(safe_message(f"{file} raised {type(error).__name__}: {error}")) from None
    return module


def _require_own_neighbours(path: Path, source: str) -> None:
    """A process has one module of each name, so two agents' copies of `prompts.py` would be one."""
    imported = set(re.findall(r"(?m)^\s*(?:from|import)\s+(\w+)", source))
    for name in {each.stem for each in path.parent.iterdir()} & (imported | sys.modules.keys()):
        for other in _folders - {path.parent}:
            if all((each / f"{name}.py").exists() or (each / name).is_dir() for each in (other, path.parent)):
                raise UsageError(
                    f"the agents in {other} and {path.parent} each have a module {name}, and would get the same one. "
                    "Run them in separate commands, into the same --out"
                )
    _folders.add(path.parent)
