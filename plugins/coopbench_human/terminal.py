"""Showing a seat its view, and reading its move."""

import asyncio
import os
import sys
from weakref import WeakKeyDictionary

from rich.console import Console

from coopbench import Illegal, Player, ProviderError, Record, Reply, Request, Screen, Unreadable, View, in_thread

from .drawing import drawn, styled

NOTICEABLE_WAIT = 0.3
"""Seconds. A quicker partner is not worth drawing the table twice for."""
_keyboards: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
"""People who share the terminal take turns at it."""


class Person(Player):
    """Whoever is at the keyboard."""

    price = (0.0, 0.0)

    def __init__(self, label: str) -> None:
        self._label = label
        # The game goes to stderr, like all talk with the user, so that stdout holds only results.
        self._console = Console(stderr=True, highlight=False)
        self._showing: asyncio.TimerHandle | None = None

    async def reply(self, request: Request) -> Reply:
        """Show the view, and read lines until one is a legal move."""
        self._stop_waiting()
        async with _keyboard():
            screen = request.view.screen() or Screen(
                title=request.role.capitalize(), text=request.messages[-1]["content"]
            )
            self._console.print(drawn(screen, self._label, self._console.width))
            while True:
                self._console.print(styled(f"{_question(screen)}: ", "bold"), end="")
                line = await in_thread(_read_line)
                if line is None:
                    self._console.print()
                    raise ProviderError("the input ended", "stop_player")
                try:
                    return Reply(text=_legal(line, request, screen))
                except Illegal as slip:
                    self._console.print(styled(f"{slip} Try again.", "yellow"))

    def waits(self, view: View) -> None:
        """Show the table, if the wait lasts."""
        self._stop_waiting()
        screen = view.screen()
        if screen:
            self._showing = asyncio.get_running_loop().call_later(NOTICEABLE_WAIT, self._show_if_idle, screen)

    def finished(self, record: Record, verdict: str) -> None:
        """Show the result."""
        self._stop_waiting()
        self._console.print(styled(f"\n{verdict} Score: {record.score:.2f}\n", "bold"))

    def _stop_waiting(self) -> None:
        if self._showing:
            self._showing.cancel()

    def _show_if_idle(self, screen: Screen) -> None:
        if not _keyboard().locked():  # or someone else is at this terminal, and must not see it
            self._console.print(drawn(screen, self._label, self._console.width))


def _question(screen: Screen) -> str:
    ways = [screen.talk] if screen.talk else []
    if screen.pick or not screen.buttons:
        ways.append(screen.label)
    return " / ".join([*ways, *screen.buttons])


def _legal(line: str, request: Request, screen: Screen) -> str:
    """The reply that a typed line stands for. Where one may talk, a line that is no move is a message."""
    try:
        request.parse(line)
    except Unreadable:
        if not (screen.talk and line):
            raise
        return _legal(f"Message: {line}", request, screen.model_copy(update={"talk": ""}))
    return line


def _keyboard() -> asyncio.Lock:
    return _keyboards.setdefault(asyncio.get_running_loop(), asyncio.Lock())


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
