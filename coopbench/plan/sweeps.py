"""System prompts, and sweeps: a suite that lists several values for an option ranks each model once with each."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..api_keys import holds_secret
from ..contracts.player import Options
from ..errors import UsageError
from ..files import read_text
from ..frozen import digest
from ..text import encodable

SYSTEM = "system"
LONGEST_PROMPT = 1_000_000
WORDS_IN_A_LABEL = 3
LONGEST_START = 24

MOST_VARIANTS = 1000
LONGEST_LABEL = 40
Key = tuple[str, ...]
"""An option's name, and then the path to a field within it."""


@dataclass(frozen=True)
class SystemPrompt:
    """A prompt, and what is added to the name of a player that has it. Both are empty for no prompt."""

    text: str
    label: str


def system_prompt(given: object, folder: Path) -> SystemPrompt:
    """The prompt that an option gives. A file is looked for in `folder` first."""
    if not isinstance(given, str):
        raise UsageError(f"{SYSTEM} is a text or @FILE; only a suite's [options] can list several")
    if given.startswith("@"):
        path = Path(given[1:]).expanduser()
        text, label = read_text(folder / path if (folder / path).is_file() else path).strip(), path.stem
        if not text:
            raise UsageError(f"{path} is empty; for no system prompt, give an empty text")
    else:
        text = encodable(given.replace("\r\n", "\n").strip())
        start = "-".join(re.findall(r"\w+", text.lower())[:WORDS_IN_A_LABEL])[:LONGEST_START]
        label = text and f"{start}-{digest(text)[:4]}"
    if len(text) > LONGEST_PROMPT:
        raise UsageError(f"a system prompt can have at most {LONGEST_PROMPT:,} characters")
    if holds_secret(f"{text} "):  # as prose, in which an address is no server's
        raise UsageError("the system prompt holds a key, and would be stored; take the key out")
    return SystemPrompt(text, label)


@dataclass(frozen=True)
class Variant:
    """A player's options with one value for each that is swept, and what tells its name from the others'."""

    options: dict[str, Any]
    labels: dict[str, str]
    """By option."""


def variants(options: Mapping[str, Any], known: type[Options], folder: Path) -> list[Variant]:
    """Every combination of the swept values, for a back end with the `known` options."""
    swept = dict(_swept(options, known))
    for key, values in swept.items():
        if not values or key == ("name",):
            raise UsageError("name cannot be swept" if values else f"{'.'.join(key)} lists no value")
    if math.prod(map(len, swept.values())) > MOST_VARIANTS:
        raise UsageError(f"a sweep can have at most {MOST_VARIANTS:,} combinations")
    found = []
    for choices in product(*(_labelled(key, values, folder) for key, values in swept.items())):
        chosen, labels = dict(options), {}
        for key, (label, value) in zip(swept, choices, strict=True):
            chosen, labels[".".join(key)] = _with(chosen, key, value), label
        found.append(Variant(chosen, labels))
    return found


def unswept(options: Mapping[str, Any], known: type[Options]) -> dict[str, Any]:
    """The options that are not swept, which are all that a partner gets."""
    kept = dict(options)
    for key, _ in _swept(options, known):
        kept = _with(kept, key, None)
    return kept


def _swept(options: Mapping[str, Any], known: type[Options]) -> Iterator[tuple[Key, Any]]:
    """A list, or a table of values by name, is a sweep wherever the option could not have it as its value."""
    for name, value in options.items():
        if not isinstance(value, list | dict):
            continue
        field = known.model_fields.get(name)
        if not _is_valid(field.annotation if field else str, value):
            yield (name,), value
        elif isinstance(value, dict):
            yield from _swept_fields((name,), value)


def _swept_fields(key: Key, table: Mapping[str, Any]) -> Iterator[tuple[Key, Any]]:
    """A server's own fields take lists of texts and of tokens' ids, so only other lists of numbers or truths count."""
    for name, value in table.items():
        lists_numbers = isinstance(value, list) and value and all(isinstance(each, int | float) for each in value)
        if isinstance(value, dict):
            yield from _swept_fields((*key, name), value)
        elif lists_numbers and not name.endswith("ids"):
            yield (*key, name), value


def _is_valid(annotation: Any, value: object) -> bool:
    try:
        TypeAdapter(annotation).validate_python(value)
    except ValidationError:
        return False
    return True


def _labelled(key: Key, values: list[Any] | dict[str, Any], folder: Path) -> list[tuple[str, Any]]:
    if isinstance(values, dict):
        return list(values.items())
    if key == (SYSTEM,):
        return [(system_prompt(each, folder).label, each) for each in values]
    return [(_label(key[-1], each), each) for each in values]


def _label(name: str, value: object) -> str:
    if isinstance(value, dict):
        label = "+".join(_label(field, each) for field, each in value.items())
    else:
        label = f"{name}={value if isinstance(value, str) else json.dumps(value, default=str)}"
    return label if len(label) <= LONGEST_LABEL else f"{name}={digest(label)[:6]}"


def _with(table: Mapping[str, Any], key: Key, value: object) -> dict[str, Any]:
    """A copy with another value at `key`; or, for None, without it."""
    name, *rest = key
    if rest:
        return {**table, name: _with(table[name], tuple(rest), value)}
    return {each: own for each, own in {**table, name: value}.items() if own is not None}
