"""Drawing a seat's screen in the terminal, and reading its move."""

import asyncio
import os
import sys
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.console import Group as Stack
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from coopbench import (
    Card,
    Group,
    Illegal,
    Player,
    ProviderError,
    Record,
    Reply,
    Request,
    Screen,
    Talk,
    Unreadable,
    View,
    in_thread,
    printable,
)

NOTICEABLE_WAIT = 0.3
"""Seconds. A quicker partner is not worth drawing the table twice for."""
_keyboards: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()
"""People who share the terminal take turns at it."""

CARDS_A_ROW = 5
STYLES = {
    "plain": "",
    "good": "bold green",
    "bad": "bold red",
    "muted": "dim",
    "back": "",
    "red": "bold bright_white on red",
    "yellow": "black on yellow",
    "green": "black on green",
    "blue": "bold bright_white on blue",
    "white": "black on bright_white",
}


class Person(Player):
    """Whoever is at the keyboard."""

    price = (0.0, 0.0)

    def __init__(self, label: str) -> None:
        self._label = label
        # The game goes to stderr, like all talk with the user, so that stdout holds only results.
        self._console = Console(stderr=True, highlight=False)
        self._showing: asyncio.TimerHandle | None = None

    async def reply(self, request: Request) -> Reply:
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


def drawn(screen: Screen, label: str, width: int) -> RenderableType:
    """The whole screen. `label` names the person, where several share the terminal."""
    title = f"{label}: {screen.title}" if label else screen.title
    parts: list[RenderableType] = ["", Rule(styled(title, "bold"), align="left"), styled(screen.text)]
    for group in screen.layout():
        parts += _group(group, screen.marked, width)
    if screen.rows:
        history = Table(box=box.SIMPLE_HEAD)
        for column in screen.columns:
            history.add_column(styled(column))
        for row in screen.rows:
            history.add_row(*map(styled, row))
        parts.append(history)
    for each in screen.chat:
        said = styled(f"{each.who}: ", "bold") + styled(str(Talk(text=each.text)))
        parts.append(said if each.who else styled(each.text, "dim"))
    return Stack(*parts)


def styled(text: str, style: str = "") -> Text:
    """Text that can hold neither mark-up nor control codes."""
    return Text(printable(text), style)


def _group(group: Group, marked: Sequence[str], width: int) -> Iterator[RenderableType]:
    title = styled(f"{group.title}: " if group.title else "", "bold")
    if group.rows and group.columns:
        yield from filter(None, [title, _grid(group), _how_to_type(group)])
        return
    if group.title:
        yield title
    faces = [_face(card, marked) for card in group.cards]
    longest = max((cell_len(word) for face in faces for word in face.plain.split()), default=1)
    across = max(1, min(CARDS_A_ROW, (width - 1) // (longest + 3)))
    board = Table(box=box.ROUNDED, show_header=False, show_lines=True)
    for start in range(0, len(faces), across):
        board.add_row(*faces[start : start + across])
    yield board
    replies = dict.fromkeys(action.reply for card in group.cards for action in card.actions)
    if replies:
        yield styled(f"type: {', '.join(sorted(replies))}", "italic")


def _grid(group: Group) -> Table:
    grid, across = Table("", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)), len(group.columns)
    for column in group.columns:
        grid.add_column(styled(column), justify="right")
    for place, row in enumerate(group.rows):
        cards = group.cards[place * across : (place + 1) * across]
        texts = [f"[{each.text or '·'}]" if each.lit else each.text or "·" for each in cards]
        grid.add_row(*map(styled, [row, *texts]))
    return grid


def _how_to_type(group: Group) -> Text | None:
    replies = [card.reply for card in group.cards[:: len(group.columns) + 1] if card.reply]
    return styled(f"To choose cards, type them as in: {', '.join(replies[:2])}, …", "italic") if replies else None


def _face(card: Card, marked: Sequence[str]) -> Text:
    if card.text in marked:
        return styled(f"[{card.text}]", STYLES[card.tone])
    lines = [styled(card.label, "dim")] if card.label else []
    lines.append(styled(card.text, STYLES[card.tone] + " underline" * card.lit))
    if card.badge:
        lines.append(styled(card.badge, "reverse"))
    if card.note:
        lines.append(styled(card.note, "dim"))
    if card.reply and card.reply != card.text:
        lines.append(styled(f"type: {card.reply}", "italic"))
    return Text("\n").join(lines)
