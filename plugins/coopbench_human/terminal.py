"""Showing a seat its view, and reading its move."""

import asyncio
import os
import sys
from weakref import WeakKeyDictionary

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from coopbench import Illegal, Player, ProviderError, Record, Reply, Request, Screen, in_thread, printable

CARDS_A_ROW = 5
_keyboards: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
"""People who share the terminal take turns at it."""


class Person(Player):
    """Whoever is at the keyboard."""

    price = (0.0, 0.0)

    def __init__(self, label: str) -> None:
        self._label = label
        # The game goes to stderr, like all talk with the user, so that stdout holds only results.
        self._console = Console(stderr=True, highlight=False)

    async def reply(self, request: Request) -> Reply:
        """Show the view, and read lines until one is a legal move."""
        async with _keyboards.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            screen = request.view.screen() or Screen(
                title=request.role.capitalize(), text=request.messages[-1]["content"]
            )
            self._show(screen)
            while True:
                self._console.print(_text(f"{screen.label}: ", "bold"), end="")
                line = await in_thread(_read_line)
                if line is None:
                    self._console.print()
                    raise ProviderError("the input ended", "stop_player")
                try:
                    request.parse(line)
                except Illegal as slip:
                    self._console.print(_text(f"{slip} Try again.", "yellow"))
                else:
                    return Reply(text=line)

    def finished(self, record: Record, verdict: str) -> None:
        """Show the result."""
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


def _read_line() -> str | None:
    """A line of input, or None at its end."""
    try:
        # A Windows console's bytes are in a code page of its own, which only `input` gets right.
        if "ipykernel" in sys.modules or (sys.platform == "win32" and sys.stdin.isatty()):
            return input()
        # Python aborts at exit if a daemon thread is still inside sys.stdin's buffer, so go beneath it.
        typed = b""
        while not typed.endswith(b"\n"):
            byte = os.read(sys.stdin.fileno(), 1)
            if not byte:
                break
            typed += byte
    except (EOFError, OSError, ValueError):
        return None
    return typed.decode(sys.stdin.encoding, "replace").strip() if typed else None
