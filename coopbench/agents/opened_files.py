"""The files that an agent reads while it plays, which are as much a part of it as its code."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

DIGITS = 12
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", sys.base_prefix + "/lib", sys.prefix + "/lib")
_watching: ContextVar["OpenedFiles | None"] = ContextVar("opened files", default=None)


class OpenedFiles:
    """One agent's files, by name: a hash of each that it reads, and None for each that it writes."""

    def __init__(self) -> None:
        self.edited: str | None = None
        """One that has changed since the agent first read it."""
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._written: set[Path] = set()
        self._new: dict[str, str | None] = {}

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Note what this thread or task opens."""
        _listen()
        token = _watching.set(self)
        try:
            yield
        finally:
            _watching.reset(token)

    def take_new(self) -> dict[str, str | None]:
        """Those noted since the last time."""
        return {name: self._new.pop(name) for name in list(self._new)}

    def note(self, path: Path, is_written: bool) -> None:
        """Hear that a file is about to be opened."""
        if path in self._written:
            return
        if is_written:
            self._written.add(path)
            self._new[_name(path)] = None
        elif path.is_file():
            found = path.stat()
            stamp = found.st_size, found.st_mtime_ns
            if path not in self._stamps:
                self._stamps[path] = stamp
                self._new[_name(path)] = _hash(path)
            elif self._stamps[path] != stamp:
                self.edited = _name(path)


def changed(files: Mapping[str, str | None]) -> list[str]:
    """Those of an agent's stored files that are now other, or gone."""
    return [name for name, was in files.items() if was and _hash(Path(name).expanduser()) != was]


@cache
def _listen() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.rename") or (files := _watching.get()) is None:
        return
    target = arguments[1] if event == "os.rename" else arguments[0]
    if not isinstance(target, str | bytes | os.PathLike):
        return
    token = _watching.set(None)  # hashing opens the file too
    try:
        path = Path(os.fsdecode(target)).absolute()
        if _is_the_agents_own(path):
            files.note(path, is_written=event != "open" or bool(arguments[2] & _WRITING))
    except (OSError, ValueError):  # the agent's own call will meet that
        pass
    finally:
        _watching.reset(token)


def _is_the_agents_own(path: Path) -> bool:
    """Not a library's, nor code that is imported, nor a hidden file, which is where keys and caches are kept."""
    if str(path).startswith(_SYSTEM) or path.suffix == ".pyc" or "site-packages" in path.parts:
        return False
    if any(part.startswith(".") and part != ".." for part in Path(_name(path)).parts):
        return False
    modules = list(sys.modules.values()) if path.suffix == ".py" else ()
    return all(getattr(module, "__dict__", {}).get("__file__") != str(path) for module in modules)


def _name(path: Path) -> str:
    for folder, start in (Path.cwd(), ""), (Path.home(), "~"):
        if path.is_relative_to(folder):
            return Path(start, path.relative_to(folder)).as_posix()
    return path.as_posix()


def _hash(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]
    except OSError:
        return None
