"""The format of run folders: every stored model, the upgrades from older formats, and the JSON Schemas."""

from typing import Literal

from pydantic import ConfigDict

from ..frozen import Frozen

FORMAT = 4
"""The version that is written. `upgrade.py` brings every older one up to it."""


class Stored(Frozen):
    """Part of a file in a run folder. Nothing is coerced, so a damaged file is not taken for a sound one."""

    model_config = ConfigDict(strict=True)


class Versioned(Stored):
    """A whole file, or a whole line of one. Lines carry their own version, since old ones are never rewritten."""

    schema_version: Literal[4] = 4
