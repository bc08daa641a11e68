"""The offline word validators."""

from collections.abc import Callable, Sequence

from coopbench import UsageError, Validator, hookimpl

from .lexicon import LANGUAGES, is_word


def connect(language: str) -> Callable[[Sequence[str]], list[str]]:
    """A function that returns those of its words that do not exist. Raises `UsageError` for an unknown language."""
    if language not in LANGUAGES:
        raise UsageError(
            f"dictionary has no language {language!r}; choose from {', '.join(LANGUAGES)}, or another validator"
        )
    return lambda words: [word for word in words if not is_word(word, language)]


@hookimpl
def coopbench_validators() -> list[Validator]:
    """Serve `validator=dictionary` and `validator=none`."""
    return [
        Validator(name="dictionary", summary=f"offline word lists for {', '.join(LANGUAGES)}", connect=connect),
        Validator(name="none", summary="accepts every word", connect=lambda language: lambda words: []),
    ]
