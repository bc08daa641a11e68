"""The published JSON Schemas."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter


def generate(model: Any) -> dict[str, Any]:
    """The schema of what a model writes, so fields with defaults are required too."""
    schema = TypeAdapter(model).json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def published(name: str) -> dict[str, Any]:
    package = Path(__file__).parent.parent
    # A wheel holds the schemas inside the package; a checkout has them beside it.
    folder = package / "schemas" if (package / "schemas").is_dir() else package.parent / "schemas"
    schema: dict[str, Any] = json.loads((folder / f"{name}.v1.json").read_bytes())
    return schema
