"""Showing a seat its view, and reading its move."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from weakref import WeakKeyDictionary

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from coopbench import Illegal, Player, ProviderError, Record, Reply, Request, Screen, printable

CARDS_A_ROW = 5
_keyboards: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
"""People who share the terminal take turns at it."""


class Person(Player):
    price = (0.0, 0.0)

    def __init__(self, label: str) -> None:
        self._label = label
        # The game goes to stderr, like all talk with the user, so that stdout holds only results.
        self._console = Console(stderr=True, highlight=False)

    async def reply(self, request: Request) -> Reply:
        async with _keyboards.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            screen = request.view.screen() or Screen(
                title=request.role.capitalize(), text=request.messages[-1]["content"]
            )
            self._show(screen)
            while True:
                self._console.print(_text(f"{screen.label}: ", "bold"), end="")
                if (line := await _next_line()) is None:
                    self._console.print()
                    raise ProviderError("the input ended", "stop_player")
                try:
                    request.parse(line)
                except Illegal as slip:
                    self._console.print(_text(f"{slip} Try again.", "yellow"))
                else:
                    return Reply(text=line)

    def finished(self, record: Record, verdict: str) -> None:
        self._console.print(_text(f"\n{verdict} Score: {record.score:.2f}\n", "bold"))

    def _show(self, screen: Screen) -> None:
        console = self._console
        console.print()
        console.rule(_text(f"{self._label}: {screen.title}" if self._label else screen.title, "bold"), align="left")
        console.print(_text(screen.text))
        if screen.cards:
            cards = [
                _text(f"[{card}]", "bold green") if card in screen.marked else _text(card) for card in screen.cards
            ]
            board = Table(box=box.SQUARE, show_header=False, show_lines=True)
            across = max(1, min(CARDS_A_ROW, (console.width - 1) // (max(map(len, cards)) + 3)))
            for start in range(0, len(cards), across):
                board.add_row(*cards[start : start + across])
            console.print(board)
        if screen.rows:
            history = Table(box=box.SIMPLE_HEAD)
            for column in screen.columns:
                history.add_column(_text(column))
            for row in screen.rows:
                history.add_row(*map(_text, row))
            console.print(history)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


async def _next_line() -> str | None:
    """A line of input, or None at its end. The thread is a daemon, so that Ctrl-C need not wait for Enter."""
    line: Future[str | None] = Future()
    line.set_running_or_notify_cancel()
    threading.Thread(target=lambda: line.set_result(_read_line()), daemon=True).start()
    return await asyncio.wrap_future(line)


def _read_line() -> str | None:
    try:
        if "ipykernel" in sys.modules:
            return input()
        # Python aborts at exit if a daemon thread is still inside sys.stdin's buffer, so go beneath it.
        typed = b""
        while not typed.endswith(b"\n") and (byte := os.read(sys.stdin.fileno(), 1)):
            typed += byte
    except (EOFError, OSError, ValueError):
        return None
    return typed.decode(sys.stdin.encoding, "replace").strip() if typed else None
