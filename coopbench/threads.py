"""Crossing between threads and the event loop."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.1
"""A wait with no end misses a signal that comes just before it, or to another thread, or on Windows."""


def _start(work: Callable[[], T]) -> Future[T]:
    """Start `work` in a daemon thread, which never keeps the process from ending."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def target() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=target, daemon=True).start()
    return future


async def in_thread(work: Callable[[], T]) -> T:
    """Await blocking work. Unlike `asyncio.to_thread`, work that is still stuck does not hold up Ctrl-C."""
    return await asyncio.wrap_future(_start(work))


def run_blocking(main: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on a loop of its own, so that a notebook's running loop is no obstacle.

    Ctrl-C or SIGTERM cancels it and waits for it to clean up. Then `KeyboardInterrupt` is raised.
    """
    running: Future[Callable[[], object]] = Future()

    async def cancellable() -> T:
        loop = asyncio.get_running_loop()
        (task,) = asyncio.all_tasks()
        running.set_result(lambda: loop.call_soon_threadsafe(task.cancel))
        return await main

    with _terminating_as_ctrl_c():
        result = _start(lambda: _run(cancellable()))
        try:
            while not result.done():
                wait([result], POLL_SECONDS)
                if _caller_is_cancelled():
                    raise asyncio.CancelledError
        except (KeyboardInterrupt, asyncio.CancelledError):
            _cancel(running.result(), result)
            raise
    return result.result()


@contextmanager
def _terminating_as_ctrl_c() -> Iterator[None]:
    """Unless the program handles SIGTERM itself."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _cancel(cancel: Callable[[], object], result: Future[Any]) -> None:
    """Cancel, and again at each further Ctrl-C, since the clean-up may wait for something."""
    while not result.done():
        with suppress(KeyboardInterrupt):
            with suppress(RuntimeError):  # the loop may have closed just now
                cancel()
            while not result.done():
                wait([result], POLL_SECONDS)


def _run(main: Coroutine[Any, Any, T]) -> T:
    """On uvloop where there is one, which takes a good part off the CPU that each call costs."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def _caller_is_cancelled() -> bool:
    """Under `asyncio.run`, Ctrl-C raises nothing: it cancels the task, which is blocked here."""
    try:
        task = asyncio.current_task()
    except RuntimeError:  # no loop is running
        return False
    return task is not None and task.cancelling() > 0
