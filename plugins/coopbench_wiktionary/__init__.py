"""Wiktionary as a word validator, as in the Word Synchronization paper."""

from collections.abc import Callable, Sequence

from coopbench import Validator, hookimpl


def connect(language: str) -> Callable[[Sequence[str]], list[str]]:
    from .client import Wiktionary

    return Wiktionary(language).rejected


@hookimpl
def coopbench_validators() -> list[Validator]:
    summary = "en.wiktionary.org; set COOPBENCH_CONTACT to your email address or URL"
    return [Validator(name="wiktionary", summary=summary, connect=connect, remote=True)]
