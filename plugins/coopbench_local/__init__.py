"""Servers that are spoken to directly: any OpenAI-compatible one (vLLM, llama.cpp, LM Studio), and Ollama."""

from coopbench import Backend, ServerOptions, hookimpl

from .compatible import LocalPlayer
from .ollama import OllamaPlayer


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = "an OpenAI-compatible server: local/NAME,base_url=URL"
    return [
        Backend(name="local", summary=summary, connect=LocalPlayer, options=ServerOptions),
        Backend(name="ollama", summary="an Ollama server: ollama/MODEL", connect=OllamaPlayer, options=ServerOptions),
        Backend(name="ollama_chat", summary="the same as ollama", connect=OllamaPlayer, options=ServerOptions),
    ]
