"""The options of an `hf` player."""

from typing import Literal

from pydantic import Field, JsonValue

from coopbench import Options


class ModelOptions(Options):
    """What may follow `hf/MODEL`.

    `batch` is the most replies that are written at once. `cache_mb` bounds the keys and values kept between moves.
    Without `device`, a GPU is used if there is one. Without `dtype`, a CPU uses float32 and a GPU the model's own.
    `device=auto` spreads the model over all GPUs. `template` holds arguments of the chat template.
    """

    operational = Options.operational | {"device", "batch", "cache_mb"}

    timeout: float | None = Field(default=None, gt=0)
    top_p: float = Field(default=1, gt=0, le=1)
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device: str | None = None
    batch: int = Field(default=32, ge=1)
    cache_mb: int = Field(default=4096, ge=0)
    template: dict[str, JsonValue] = {}
