"""Asking word validators, which are plugins and may be remote."""

from collections.abc import Collection, Mapping
from functools import partial

from ..contracts.hooks import Reject
from ..contracts.player import Options
from ..errors import GameError
from ..models.faults import ProviderError
from ..models.retries import Channel
from ..plan.plan import Plan
from ..threads import in_thread


class Validators:
    """A plan's word validators. One that breaks its contract is stopped and named, and the game is not blamed."""

    def __init__(self, plan: Plan, concurrency: int) -> None:
        self._connected = plan.validators
        self._channels = {
            validator.name: Channel(f"the validator {validator.name}", Options().attempts, concurrency)
            for validator, _ in filter(None, plan.validators.values())
        }

    def has_one(self, protocol: str) -> bool:
        return self._connected.get(protocol) is not None

    def channels(self) -> list[Channel]:
        return list(self._channels.values())

    def obstacle(self, protocol: str) -> str | None:
        """Why a protocol's validator has stopped, if it has."""
        connected = self._connected.get(protocol)
        return self._channels[connected[0].name].stopped if connected else None

    async def rejected(self, protocol: str, words: tuple[str, ...]) -> tuple[str, ...]:
        """Those of `words` that do not exist. Raises `ProviderError` if there is no verdict."""
        connected = self._connected[protocol]
        if connected is None:
            raise GameError("a game that calls non_words needs settings that extend WordSettings")
        validator, reject = connected
        channel = self._channels[validator.name]
        if validator.remote:
            return await channel.call(partial(in_thread, partial(_verdict, reject, words)))
        try:
            return _verdict(reject, words)
        except ProviderError as error:
            raise channel.stop(str(error)) from None


def _verdict(reject: Reject, words: tuple[str, ...]) -> tuple[str, ...]:
    try:
        returned: Collection[str] = reject(words)
        # Both of these can be iterated, and would give a wrong verdict without a sign.
        if isinstance(returned, Mapping | str):
            raise TypeError(f"it returned a {type(returned).__name__}, not a list of the words that do not exist")
        return tuple(word for word in returned if word in words)
    except ProviderError:
        raise
    except Exception as error:
        raise ProviderError(f"{type(error).__name__}: {error}", "stop_player") from None
