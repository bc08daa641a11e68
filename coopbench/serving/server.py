"""What both servers need: a socket, an application served on it, and a watch over the models, which may recover."""

import asyncio
import socket
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..errors import UsageError, log
from ..models.retries import Channel
from ..running.runner import Runner
from ..threads import run_blocking

Begin = Callable[[asyncio.TaskGroup], tuple[Any, Callable[[], None]]]
"""Makes an application on the server's loop. With it comes what to call before open requests get their last seconds."""

REST_SECONDS = 5
"""How long one that has failed is left alone, before it is tried again."""


def listener(host: str, port: int, last_port: int | None = None) -> socket.socket:
    """Port 0 takes `last_port` again if it can, and else any that is free."""
    if not port and last_port:
        try:
            return listener(host, last_port)
        except UsageError:
            log.warning("port %d is taken, so the link has changed", last_port)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None


def link_to(host: str, listening: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}/"


def serve_until_stopped(begin: Begin, listening: socket.socket, runner: Runner, **options: Any) -> None:
    """Serve until Ctrl-C, and then close the runner. `options` are uvicorn's."""
    import uvicorn

    async def main() -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                app, on_stop = begin(tasks)
                config = uvicorn.Config(
                    app, log_level="error", access_log=False, lifespan="off", timeout_graceful_shutdown=2, **options
                )
                await _until_cancelled(uvicorn.Server(config), listening, runner, on_stop)
        except* (OSError, UsageError) as errors:
            raise errors.exceptions[0] from None
        finally:
            await runner.close()

    run_blocking(main())


async def _until_cancelled(server: Any, listening: socket.socket, runner: Runner, on_stop: Callable[[], None]) -> None:
    serving = asyncio.create_task(server.serve([listening]))
    try:
        await asyncio.shield(serving)
    finally:
        try:
            await runner.settle()
        finally:
            server.should_exit = True
            on_stop()
            await serving


class Providers:
    """A runner's models, and its validator, which is needed whoever plays."""

    def __init__(self, runner: Runner) -> None:
        self._models, self._validator = runner.model_channels(), runner.validators.channels.values()

    def revive(self) -> None:
        """Let those that have rested be called again."""
        for channel in *self._models.values(), *self._validator:
            if channel.failed_at is not None and time.monotonic() - channel.failed_at > REST_SECONDS:
                channel.revive()

    def are_up(self, players: Iterable[str | None]) -> bool:
        return not any(channel.stopped for channel in self._needed(players))

    def are_lost(self, players: Iterable[str | None]) -> bool:
        """Whether it never will, as after `--max-cost` or with a wrong key."""
        return any(channel.stopped and channel.failed_at is None for channel in self._needed(players))

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"name": each.name, "stopped": each.stopped, "faults": each.faults, "last_fault": each.last_fault}
            for each in (*self._models.values(), *self._validator)
        ]

    def _needed(self, players: Iterable[str | None]) -> list[Channel]:
        return [*(self._models[name] for name in players if name in self._models), *self._validator]
