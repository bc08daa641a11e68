"""A hash of what an agent does: its code, and the code and values that this code names, as far as they are the user's.

Comments, line numbers and the rest of its file do not count, so a script can change around an agent and still resume.
"""

import dis
import inspect
import math
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path, PurePath
from string import Template
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from pydantic import BaseModel

from ..frozen import digest
from ..keys import holds_secret
from .agent import unwrapped

WHOLE_ARRAY = 100_000
SAMPLES = 1024
"""Of a larger array, about so many values count. That tells two checkpoints apart in an instant."""
DEEPEST = 60
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_PLAIN = (str, bytes, int, float, complex, type(None), range, PurePath, re.Pattern)
_DATA = (BaseModel, SimpleNamespace, Namespace, Template)


def fingerprints(agent: object) -> tuple[str, str]:
    """Two hashes that are the same in any process of one Python version, unless the agent has changed.

    Stored ids are made of the first. The second also covers the settings of libraries' objects, such as a client's.
    """
    package = (getattr(unwrapped(agent), "__module__", None) or "").partition(".")[0]
    return _Walk(package, with_settings=False).of(agent), digest([_Walk(package, with_settings=True).of(agent)])


class _Walk:
    """`package` is the agent's, which counts as the user's even if it is installed."""

    def __init__(self, package: str, with_settings: bool) -> None:
        self._package, self._with_settings = package, with_settings
        self._seen: dict[int, tuple[object, str]] = {}
        """By id, each object and its hash. Holding the object keeps its id from being used again."""
        self._depth = 0

    def of(self, value: object) -> str:
        if isinstance(value, _PLAIN):
            return digest(repr(value))
        if id(value) not in self._seen and self._depth < DEEPEST:
            self._seen[id(value)] = value, "a cycle"
            self._depth += 1
            self._seen[id(value)] = value, digest([type(value).__name__, *self._parts(value)])
            self._depth -= 1
        return self._seen.get(id(value), (value, "too deep"))[1]

    def _all(self, values: Iterable[object]) -> list[str]:
        return [self.of(value) for value in values]

    def _parts(self, value: Any) -> list[str]:
        if isinstance(value, Mapping):
            return self._all(part for pair in list(value.items()) for part in pair)
        if isinstance(value, list | tuple):
            return self._all(value)
        if isinstance(value, set | frozenset):
            return sorted(self._all(value))
        if isinstance(value, CodeType):
            return self._all([value.co_code, value.co_consts, value.co_names])
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MethodType):
            return self._all([value.__func__, value.__self__])
        if isinstance(value, partial):
            return self._all([value.func, value.args, value.keywords])
        if isinstance(value, property):
            return self._all([value.fget])
        if isinstance(value, cached_property):
            return self._all([value.func])
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return [value.__name__]
        return self._object(value)

    def _function(self, function: FunctionType) -> list[str]:
        enclosed = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        if not self._is_users(function.__globals__.get("__name__", ""), function.__code__.co_filename):
            # A library's decorator holds the user's function.
            return [function.__qualname__, *self._all(each for each in enclosed if isinstance(each, FunctionType))]
        steps = [step for code in _with_nested(function.__code__) for step in dis.get_instructions(code)]
        names = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
        named = {name: function.__globals__[name] for name in names if name in function.__globals__}
        attributes = sorted({name for code in _with_nested(function.__code__) for name in code.co_names})
        named |= self._in_modules([*named.values(), *enclosed], attributes)
        defaults = function.__defaults__, function.__kwdefaults__
        return self._all([function.__code__, defaults, enclosed, named, list(self._late_imports(steps))])

    def _in_modules(self, values: Iterable[object], attributes: list[str]) -> dict[str, object]:
        """What code that uses these attributes can reach in the user's modules, and in their submodules."""
        found: dict[str, object] = {}
        modules = [value for value in values if isinstance(value, ModuleType)]
        for module in modules:  # which grows
            if self._is_users(module.__name__, _file_of(module)):
                own = {f"{module.__name__}.{name}": vars(module)[name] for name in attributes if name in vars(module)}
                modules += [each for each in own.values() if isinstance(each, ModuleType) and each not in modules]
                found |= own
        return found

    def _late_imports(self, steps: Iterable[dis.Instruction]) -> Iterator[bytes]:
        """The user's files that a function imports only once it is called. Of a package, all of them count."""
        for step in steps:
            name = step.argval.partition(".")[0] if step.opname == "IMPORT_NAME" else ""
            spec = find_spec(name) if name and name != "__main__" else None
            if spec:
                folders = spec.submodule_search_locations or ()
                place = spec.origin if spec.has_location else next(iter(folders), None)
                if place and self._is_users(name, place):
                    files = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
                    yield from (path.read_bytes() for path in (files if folders else [Path(place)]))

    def _class(self, kind: type) -> list[str]:
        if not self._is_users_class(kind):
            return [kind.__qualname__]
        own = {name: each for name, each in vars(kind).items() if callable(each) or not name.startswith("__")}
        fields = kind.model_fields if issubclass(kind, BaseModel) else {}
        defaults = {name: (each.default, each.default_factory, each.description) for name, each in fields.items()}
        return self._all([kind.__bases__, own, defaults])

    def _object(self, value: Any) -> list[str]:
        """A library's object counts by its class alone, but for weights and plain data."""
        kind = type(value)
        if isinstance(value, Enum):
            return self._all([value.name, value.value])
        if hasattr(kind, "reshape") and hasattr(kind, "tolist"):
            return [] if getattr(value, "is_meta", False) else [repr(_sampled(value))]
        parts = [kind, inspect.getattr_static(value, "__wrapped__", None)]
        if isinstance(value, staticmethod | classmethod):
            parts.append(value.__func__)
        if callable(getattr(kind, "state_dict", None)):
            parts.append(value.state_dict())
        elif self._is_users_class(kind) or is_dataclass(value) or isinstance(value, _DATA):
            slots = [getattr(value, name, None) for name in getattr(kind, "__slots__", ()) if "__" not in name]
            parts += [getattr(value, "__dict__", None), slots]
        elif self._with_settings:
            parts.append(_settings(value))
        return self._all(parts)

    def _is_users_class(self, kind: type) -> bool:
        return self._is_users(kind.__module__, getattr(sys.modules.get(kind.__module__), "__file__", None))

    def _is_users(self, module: str, file: str | None) -> bool:
        package = module.partition(".")[0]
        if package in (self._package, "__main__"):
            return True
        if file is None or package in sys.stdlib_module_names or package.startswith("coopbench"):
            return False
        return _LIBRARY_FOLDERS.isdisjoint(Path(file).parts)


def _settings(value: object) -> dict[str, object]:
    """An object's public attributes that are plain data, but for keys. The standard library's hold only state."""
    if type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
        return {}
    public = {name: each for name, each in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
    return {name: each for name, each in public.items() if _is_data(each) and not holds_secret({name: each})}


def _is_data(value: object, depth: int = 3) -> bool:
    if isinstance(value, dict | list | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_data(each, depth - 1) for each in parts)
    return isinstance(value, _PLAIN)


def _file_of(module: ModuleType) -> str | None:
    """For a package without `__init__.py`, its folder."""
    return getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)


def _sampled(array: Any) -> object:
    flat = array.reshape(-1)
    stride = 1 if len(flat) <= WHOLE_ARRAY else len(flat) // SAMPLES
    while stride > 1 and math.gcd(stride, len(flat)) > 1:  # or it might meet only one column
        stride += 1
    return tuple(array.shape), flat[::stride].tolist()


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
