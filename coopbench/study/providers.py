"""How a study's models and its word validator are doing. Unlike a run, a study waits for them to recover."""

import time
from collections.abc import Iterable
from typing import Any

from ..play.retry import Channel

REST_SECONDS = 5
"""How long one that has failed is left alone, before it is tried again."""


class Providers:
    """`channels` are those of the models, by name. A `validator` is needed whoever plays."""

    def __init__(self, channels: dict[str, Channel], validator: Iterable[Channel]) -> None:
        self._models, self._validator = channels, list(validator)

    def revive(self) -> None:
        """Let those that have rested be called again."""
        for channel in *self._models.values(), *self._validator:
            if channel.failed_at is not None and time.monotonic() - channel.failed_at > REST_SECONDS:
                channel.revive()

    def are_up(self, players: Iterable[str | None]) -> bool:
        """Whether a team can play now."""
        return not any(channel.stopped for channel in self._needed(players))

    def are_lost(self, players: Iterable[str | None]) -> bool:
        """Whether it never will, as after `--max-cost` or with a wrong key."""
        return any(channel.stopped and channel.failed_at is None for channel in self._needed(players))

    def rows(self) -> list[dict[str, Any]]:
        """For the researcher."""
        return [
            {"name": each.name, "stopped": each.stopped, "faults": each.faults, "last_fault": each.last_fault}
            for each in (*self._models.values(), *self._validator)
        ]

    def _needed(self, players: Iterable[str | None]) -> list[Channel]:
        return [*(self._models[name] for name in players if name in self._models), *self._validator]
