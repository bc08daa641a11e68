"""A screen, drawn in the terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Group as Stack
from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from coopbench import Card, Group, Screen, Talk, printable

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
    if group.title and all(card.reply for card in group.cards):
        # Buttons, which here are only things to type.
        yield title + Text(", ").join(styled(card.reply or "", STYLES[card.tone]) for card in group.cards)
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
