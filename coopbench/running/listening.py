"""A socket to serve on, and a web application served on it."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any

from ..errors import UsageError, log
from ..play.runner import Runner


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
    """The address of its front page."""
    return f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}/"


async def serve_until_cancelled(
    app: Any,
    listening: socket.socket,
    runner: Runner,
    on_start: Callable[[], None],
    on_stop: Callable[[], None],
    **options: Any,
) -> None:
    """`on_stop` is called before the requests that are still open get their last seconds. `options` are uvicorn's."""
    import uvicorn

    config = uvicorn.Config(
        app, log_level="error", access_log=False, lifespan="off", timeout_graceful_shutdown=2, **options
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve([listening]))
    on_start()
    try:
        await asyncio.shield(serving)
    finally:
        try:
            await runner.settle()
        finally:
            server.should_exit = True
            on_stop()
            await serving
