"""Hugging Face models in this process: transformers as players, and sentence-transformers as embedders."""

from collections.abc import Sequence
from typing import Any

from coopbench import Backend, Embed, Embedder, Player, UsageError, hookimpl, require_extra

from .options import ModelOptions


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
