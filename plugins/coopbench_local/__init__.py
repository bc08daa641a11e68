"""Any OpenAI-compatible server (vLLM, llama.cpp, LM Studio), spoken to directly."""

from coopbench import Backend, Player, ServerOptions, UsageError, hookimpl


def connect(model: str, options: ServerOptions) -> Player:
    """A model at `base_url`, which is not contacted yet."""
    if options.base_url is None:
        raise UsageError(f"give the server's address: local/{model},base_url=http://127.0.0.1:8000/v1")
    from .client import LocalPlayer

    return LocalPlayer(model, options)


@hookimpl
def coopbench_backends() -> list[Backend]:
    """`local`."""
    summary = "an OpenAI-compatible server: local/NAME,base_url=URL"
    return [Backend(name="local", summary=summary, connect=connect, options=ServerOptions)]
