"""Immutable data, and hashes that are the same in every process."""

import hashlib
import json
from collections.abc import Callable

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """An immutable pydantic model that refuses unknown fields, NaN and infinity."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # most commands use few of the models, and building all would slow every start
        json_schema_serialization_defaults_required=True,
    )


def digest(value: object) -> str:
    """Twelve hex digits that are the same for equal JSON values. Stored ids are made of them."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def seed_of(*parts: object) -> int:
    """A 63-bit seed that depends only on `parts`."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) >> 1


def seeds_of(*parts: object) -> Callable[[int], int]:
    """From a number to `seed_of(*parts, number)`, for those who need many."""
    start = hashlib.blake2b(repr((*parts, 0)).removesuffix("0)").encode(), digest_size=8)

    def seed(number: int) -> int:
        whole = start.copy()
        whole.update(b"%d)" % number)
        return int.from_bytes(whole.digest()) >> 1

    return seed
