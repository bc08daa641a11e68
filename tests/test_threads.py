import asyncio
import signal

import pytest

from coopbench.threads import run_blocking


def test_a_second_ctrl_c_is_heard_though_it_does_not_wake_the_main_thread():
    heard = []

    async def interrupted_twice():
        for _ in range(2):
            try:
                await asyncio.sleep(0.2)  # until the main thread waits
                signal.raise_signal(signal.SIGINT)  # to this thread
                await asyncio.sleep(20)
            except asyncio.CancelledError:
                heard.append(True)

    with pytest.raises(KeyboardInterrupt):
        run_blocking(interrupted_twice())
    assert len(heard) == 2
