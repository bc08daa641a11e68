"""A game's partners: a few kinds, and for each instance one partner with habits of its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from pydantic import JsonValue

from ..frozen import Frozen


class Habits(Frozen):
    """How one partner plays. A record holds them, and no view does."""

    def describe(self) -> str:
        """These habits in plain words, as the player is told them. With this, a game has Told."""
        return ""

    def defining(self) -> JsonValue:
        """What makes it the partner that it is. No two partners that share this are in different splits.

        By default that is every field. Leave out the small ones, or the train split has near copies of the test's.
        """
        return self.model_dump(mode="json")


@dataclass(frozen=True, kw_only=True)
class Population:
    """The partners that are a game's panel. None of its functions may keep state, or use randomness of its own."""

    kinds: Mapping[str, str]
    """Each kind's name, with a few words on how it plays. They take the instances in turn."""
    draw: Callable[[str, Any, Random], Habits]
    """From a kind, the settings and a seeded generator to one partner's habits."""
    partner: Callable[[Any, Any, Random], str]
    """From its habits, a view and a seeded generator to a partner's reply."""
    informed: Callable[[Any, Any, Random], str] | None = None
    """The same for `bot/informed`, which is given its partner's habits and makes the most of them."""


class Prompted(Frozen):
    """A model as one kind of partner."""

    model: str | None = None
    """As after `-p`. Users can name another, with `--panel-model`."""
    system: str | None = None
    """Its system prompt."""
