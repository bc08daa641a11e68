"""Hosted models and embeddings, through litellm. It takes seconds to import, so it waits until it is needed."""

from coopbench import Backend, Embed, Embedder, Player, hookimpl

from .options import HostedOptions


def providers() -> list[str]:
    from . import client

    return client.PROVIDERS


def connect(model: str, options: HostedOptions) -> Player:
    """A hosted model, which needs no key until it is to play."""
    from . import client

    return client.HostedPlayer(model, options)


def connect_embedder(model: str) -> Embed:
    """A hosted embedder. Raises `UsageError` if its key is missing."""
    from . import client

    return client.embedder(model)


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = (
        "hosted models: openai/MODEL, anthropic/MODEL, gemini/MODEL, openrouter/MODEL and litellm's other providers"
    )
    return [Backend(name="litellm", summary=summary, connect=connect, options=HostedOptions, prefixes=providers)]


@hookimpl
def coopbench_embedders() -> list[Embedder]:
    summary = "hosted embeddings, such as openai/text-embedding-3-small"
    return [Embedder(name="litellm", summary=summary, connect=connect_embedder, prefixes=providers)]
