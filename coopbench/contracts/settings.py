"""A game's settings, as users type them."""

from pydantic import Field

from ..frozen import Frozen


class Settings(Frozen):
    """What `--set` can change in a game. Every field is part of the protocol."""

    retries: int = Field(default=1, ge=0, le=10, description="further tries after an illegal reply")


class WordSettings(Settings):
    """The settings of a game that calls `non_words`."""

    validator: str = Field(description="what decides whether a word exists")
    language: str = Field(default="en", description="the language of the words")
