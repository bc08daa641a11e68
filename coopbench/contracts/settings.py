"""A game's settings, as users type them, and those that they give as a file of words."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..files import read_text
from ..frozen import Frozen

LONGEST_ENTRY = 40
MOST_WORDS = 4
_JOINTS = " '._&-\u200c\u200d"
_HEADER = re.compile(r"\bword(s|list)?\b|^(terms?|cards?|nouns?|entry|entries|items?|vocabulary|lemmas?)$", re.I)
_COUNTED = re.compile(r".* [\d.]+|[\d.]+ .*")


class Settings(Frozen):
    """What `--set` can change in a game. Every field is part of the protocol."""

    retries: int = Field(default=1, ge=0, le=10, description="further tries after an illegal reply")


class WordSettings(Settings):
    """The settings of a game that calls `non_words`."""

    validator: str = Field(description="what decides whether a word exists")
    language: str = Field(default="en", description="the language of the words")


def _lines(value: Any) -> tuple[list[str], str]:
    """The lines of a file or the entries of a list, and what an error calls one of them."""
    if isinstance(value, str | Path):
        return read_text(Path(value).expanduser()).split("\n"), f"{value}, line"
    if isinstance(value, list | tuple):
        return [str(entry) for entry in value], "entry"
    raise ValueError("give the path of a file with one entry a line")


def _cells(value: Any) -> Iterator[tuple[str, str]]:
    """Where each entry is, and its text, without the quotes and empty columns that a spreadsheet adds."""
    lines, where = _lines(value)
    for number, line in enumerate(lines, 1):
        cell = line.replace("’", "'").strip().strip(",;\t").strip('"').strip()
        if cell and not cell.startswith("#"):
            yield f"{where} {number}: {line.strip()[:60]!r}", cell


def _vocabulary(value: Any) -> tuple[str, ...]:
    cells = list(_cells(value))
    if cells and isinstance(value, str | Path) and _HEADER.search(cells[0][1]):
        raise ValueError(f"{cells[0][0]} looks like a header; put # before it, or move it down if it is an entry")
    # One entry may be "Apollo 11". When most have a number, it is a column of counts or of ranks.
    counted = [place for place, cell in cells if _COUNTED.fullmatch(" ".join(cell.split()))]
    if len(counted) > len(cells) / 2:
        raise ValueError(f"{counted[0]} has a number beside the word; remove that column")
    entries = []
    for place, cell in cells:
        entry = " ".join(unicodedata.normalize("NFC", cell).split())
        if "\t" in cell or not _is_entry(entry):
            raise ValueError(f"{place} is not one word or short phrase")
        entries.append(entry)
    if all(entry.isascii() and entry == entry.upper() for entry in entries):
        entries = [entry.lower() for entry in entries]  # a list in capitals throughout has no spelling to keep
    # Of two spellings of one word, the lower-case one stays, whichever came first.
    spellings = {entry.casefold(): entry for entry in sorted(entries)}
    return tuple(spellings[key] for key in sorted(spellings))


def _is_entry(entry: str) -> bool:
    is_spelt = all(unicodedata.category(char)[0] in "LMN" or char in _JOINTS for char in entry)
    return is_spelt and any(map(str.isalnum, entry)) and len(entry) <= LONGEST_ENTRY and entry.count(" ") < MOST_WORDS


Vocabulary = Annotated[tuple[str, ...], BeforeValidator(_vocabulary)]
"""A setting given as a file with one entry a line, in any script. Its content is kept: as spelt, sorted, no repeats."""
