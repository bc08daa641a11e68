"""Hugging Face models in this process: transformers as players, and sentence-transformers as embedders."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, JsonValue

from coopbench import Backend, Embed, Embedder, Options, Player, UsageError, hookimpl, require_extra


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


def connect(model: str, options: ModelOptions) -> Player:
    """A player for a model on the Hub or in a folder. The weights load at its first move.

    Raises `UsageError` if the extra is missing, or if there is no tokenizer with a chat template.
    """
    require_extra("hf", "torch", "transformers")
    from .player import ModelPlayer

    return ModelPlayer(model, options)


def connect_embedder(model: str) -> Embed:
    """Load a sentence-transformers model, or raise `UsageError`. It has a vector for every word."""
    require_extra("hf", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    try:
        encoder = SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot load the embedder {model}: {str(error).splitlines()[0]}") from None

    def embed(words: Sequence[str]) -> dict[str, Any]:
        vectors = encoder.encode(list(words), show_progress_bar=False)
        return dict(zip(words, vectors, strict=True))

    return embed


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = "transformers in this process: hf/ORG/MODEL or hf/./FOLDER (needs the hf extra)"
    return [Backend(name="hf", summary=summary, connect=connect, options=ModelOptions, in_process=True)]


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    """Serve `--embedder hf/MODEL` and `--embedder sentence-transformers/MODEL`."""
    summary = "any sentence-transformers model, such as hf/all-MiniLM-L6-v2 (needs the hf extra)"
    return [Embedder(name="hf", summary=summary, connect=connect_embedder, prefixes=lambda: ["sentence-transformers"])]
