"""From stored bytes of any format to today's models."""

import json
from functools import cache
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import UsageError, first_fault
from .stored import FORMAT
from .upgrade import Upgrade, unchanged, version_of

T = TypeVar("T")
_CURRENT = b'{"schema_version":%d,' % FORMAT


def parse(model: type[T], data: bytes, where: object, upgrade: Upgrade = unchanged) -> T:
    """Upgrade `data` if it is old, and validate it. Raises `UsageError`, naming `where`, if it is damaged or new."""
    try:
        # Lines as we write them say their version first, which saves reading large folders twice.
        if not data.startswith(_CURRENT):
            data = _upgraded(data, where, upgrade)
        parsed: T = _adapter(model).validate_json(data)  # type: ignore[arg-type]
    except ValidationError as error:
        raise UsageError(f"{where} is damaged ({first_fault(error)})") from None
    return parsed


def _upgraded(data: bytes, where: object, upgrade: Upgrade) -> bytes:
    try:
        value = json.loads(data)
        version = version_of(value)
        if isinstance(version, int) and version > FORMAT:
            raise UsageError(f"{where} is in format {version}, from a newer coopbench; upgrade to read it")
        if version not in range(1, FORMAT):
            return data
        return json.dumps(upgrade(value) | {"schema_version": FORMAT}).encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{where} is damaged ({type(error).__name__}: {error})") from None


@cache
def _adapter(model: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(model)
