"""A game's settings, as users type them."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..files.text import read_text
from ..frozen import Frozen

_ENTRY = re.compile(r"[^\W_]+(?:[ '-][^\W_]+){0,3}")
_HEADER = re.compile(r"\bword(s|list)?\b")


class Settings(Frozen):
    """What `--set` can change in a game. Every field is part of the protocol."""

    retries: int = Field(default=1, ge=0, le=10, description="further tries after an illegal reply")


class WordSettings(Settings):
    """The settings of a game that calls `non_words`."""

    validator: str = Field(description="what decides whether a word exists")
    language: str = Field(default="en", description="the language of the words")


def _entries(value: Any) -> tuple[str, ...]:
    if isinstance(value, str | Path):
        lines, where = read_text(Path(value).expanduser()).split("\n"), f"{value}, line"
    elif isinstance(value, list | tuple):
        lines, where = [str(entry) for entry in value], "entry"
    else:
        raise ValueError("give the path of a file with one entry a line")
    entries: set[str] = set()
    for number, line in enumerate(lines, 1):
        cell = unicodedata.normalize("NFKC", line).replace("’", "'").strip().strip(",;\t").strip('"')
        entry = " ".join(cell.lower().split())
        if not entry or entry.startswith("#"):
            continue
        if not entries and where != "entry" and _HEADER.search(entry):
            raise ValueError(f"{where} {number}: {line.strip()!r} looks like a header; put # before it")
        if "\t" in cell or len(entry) > 40 or not _ENTRY.fullmatch(entry):
            raise ValueError(f"{where} {number}: {line.strip()[:60]!r} is not one word or short phrase")
        entries.add(entry)
    return tuple(sorted(entries))


WordList = Annotated[tuple[str, ...], BeforeValidator(_entries)]
"""A setting given as a file with one entry a line. Its content is kept: lower case, sorted, no repeats."""
