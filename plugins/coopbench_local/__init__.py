"""Servers that are spoken to directly: any OpenAI-compatible one (vLLM, llama.cpp, LM Studio), and Ollama."""

from coopbench import Backend, Player, ServerOptions, UsageError, hookimpl


def connect(model: str, options: ServerOptions) -> Player:
    """A model at `base_url`, which is not contacted yet."""
    if options.base_url is None:
        raise UsageError(f"give the server's address: local/{model},base_url=http://127.0.0.1:8000/v1")
    from .compatible import LocalPlayer

    return LocalPlayer(model, options)


def connect_ollama(model: str, options: ServerOptions) -> Player:
    """A model of an Ollama server, which is not contacted yet."""
    from .ollama import OllamaPlayer

    return OllamaPlayer(model, options)


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = "an OpenAI-compatible server: local/NAME,base_url=URL"
    return [
        Backend(name="local", summary=summary, connect=connect, options=ServerOptions),
        Backend(name="ollama", summary="an Ollama server: ollama/MODEL", connect=connect_ollama, options=ServerOptions),
        Backend(name="ollama_chat", summary="the same as ollama", connect=connect_ollama, options=ServerOptions),
    ]
