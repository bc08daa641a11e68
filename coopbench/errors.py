"""Telling users what went wrong: errors for bad input, and the log for warnings."""

import difflib
import importlib.util
import logging
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)
MOST_CHOICES = 20

log = logging.getLogger("coopbench")


class GameError(Exception):
    """A game broke its contract."""


class UsageError(Exception):
    """Bad input. The message says what is wrong, where, and what to do."""


def unknown(noun: str, name: str, valid: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    if nearest:
        return UsageError(f"unknown {noun} {name!r}; did you mean {nearest[0]!r}?")
    if len(names) > MOST_CHOICES:
        names = [*names[:MOST_CHOICES], "..."]
    return UsageError(f"unknown {noun} {name!r}; choose from: {', '.join(names) or '(none)'}")


def require_known(noun: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise unknown(noun, name, valid)


def validated(model: type[Model], values: Mapping[str, Any], noun: str) -> Model:
    """Build `model` from what a user typed. Errors name the field and never repeat its value, which may be a key."""
    names = [field.alias or name for name, field in model.model_fields.items()]
    for key in values:
        require_known(noun, key, names)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"bad {noun}: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


def require_extra(extra: str, *modules: str) -> None:
    """Raise `UsageError`, with the command that installs coopbench's `extra`, if a module is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise UsageError(f"{module} is not installed; in coopbench's folder, run: pip install '.[{extra}]'")
