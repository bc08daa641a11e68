"""Reading and replacing whole text files."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import UsageError

Location = str | os.PathLike[str]
LARGEST_FILE = 50_000_000


def shipped(name: str) -> Path:
    """A folder of ours, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name


def read_text(path: str | Path) -> str:
    """Read a UTF-8 file that a user wrote, of at most 50 MB, or raise `UsageError`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)  # a pipe or a device has no size to ask for
        if len(content) > LARGEST_FILE:
            raise UsageError(f"{path} is larger than the limit of 50 MB")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def replace_text(path: Path, parts: Iterable[str]) -> None:
    """Give `path` a new content. After a crash or an error, it has all of the old one or all of the new."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
