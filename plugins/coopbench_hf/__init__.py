"""Hugging Face models in this process: transformers as players, and sentence-transformers as embedders."""

from typing import Literal

from pydantic import Field

from coopbench import Backend, Embed, Embedder, Options, Player, UsageError, hookimpl, require_extra


class ModelOptions(Options):
    operational = Options.operational | {"device", "batch", "cache_mb"}

    max_tokens: int = Field(default=256, ge=1)
    timeout: float | None = Field(default=None, gt=0)
    top_p: float = Field(default=1, gt=0, le=1)
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device: str | None = None
    batch: int = Field(default=32, ge=1)
    cache_mb: int = Field(default=4096, ge=0)


def connect(model: str, options: ModelOptions) -> Player:
    require_extra("hf", "torch", "transformers")
    from .player import ModelPlayer

    return ModelPlayer(model, options)


def connect_embedder(model: str) -> Embed:
    require_extra("hf", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    try:
        encoder = SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot load the embedder {model}: {str(error).splitlines()[0]}") from None
    return lambda words: dict(zip(words, encoder.encode(list(words), show_progress_bar=False), strict=True))


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = "transformers in this process: hf/ORG/MODEL or hf/./FOLDER (needs the hf extra)"
    return [Backend(name="hf", summary=summary, connect=connect, options=ModelOptions, in_process=True)]


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    summary = "any sentence-transformers model, such as hf/all-MiniLM-L6-v2 (needs the hf extra)"
    return [Embedder(name="hf", summary=summary, connect=connect_embedder, prefixes=lambda: ["sentence-transformers"])]
