"""JSON Schemas: generating them, finding the published ones, and checking values against them."""

import json
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from ..files import shipped

Json = dict[str, Any]
UNAIDED = 25
"""How many values `jsonschema` judges alone, before the fast path may pass those that are plainly valid."""


class Schema:
    """A JSON Schema, with the `jsonschema` package as its judge.

    That package would take most of `verify`'s time on a large folder. So after the first few values, jsonschema-rs
    may pass one. It never fails one: whatever it doubts goes to `jsonschema`.
    """

    def __init__(self, content: Json) -> None:
        self._content = content
        self._checked = 0

    def fault(self, value: Any) -> str | None:
        """Where and how `value` departs from the schema, if it does."""
        self._checked += 1
        if self._checked > UNAIDED and self._fast_path.is_valid(value):
            return None
        error = next(self._judge.iter_errors(value), None)
        if error is None:
            return None
        return f"/{'/'.join(map(str, error.absolute_path))}: {error.message[:200]}"

    @cached_property
    def _judge(self) -> Any:
        import jsonschema

        return jsonschema.Draft202012Validator(self._content)

    @cached_property
    def _fast_path(self) -> Any:
        import jsonschema_rs

        return jsonschema_rs.Draft202012Validator(self._content)


def generate(model: Any) -> Json:
    """The schema of what a model writes, so fields with defaults are required too."""
    schema = TypeAdapter(model).json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def published(name: str, version: object) -> Json:
    schema: Json = json.loads((shipped("schemas") / f"{name}.v{version}.json").read_bytes())
    return schema
