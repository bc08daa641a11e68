"""One writer for a folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import UsageError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and hold it. Raises `UsageError` if another process does."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock_directory(folder, stack)
            stack.enter_context(FileLock(folder / ".lock", timeout=0, thread_local=False))
        except (Timeout, BlockingIOError):
            raise UsageError(f"another coopbench is writing to {folder}; wait for it") from None
        except OSError as error:
            raise UsageError(f"cannot write to {folder}: {error.strerror}") from None
        yield


def _lock_directory(folder: Path, stack: ExitStack) -> None:
    """`.lock` can be deleted while it is held, except on Windows. A lock on the directory itself cannot."""
    if sys.platform == "win32":
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return  # network file systems lock only files


def is_locked(folder: Path) -> bool:
    """Whether some process is writing to it. This makes no file, so it serves for a folder that is read-only too."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            _lock_directory(folder, stack)
            if (folder / ".lock").exists():
                stack.enter_context(FileLock(folder / ".lock", timeout=0))
        except (Timeout, BlockingIOError):
            return True
        except OSError:
            return False
    return False
