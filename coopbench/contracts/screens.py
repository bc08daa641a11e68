"""A view laid out for a person. The terminal, a study's page and the report's replays all draw it."""

from typing import Literal

from pydantic import ConfigDict, Field

from ..frozen import Frozen


class Action(Frozen):
    """Something to do with a card: a button that shows once the card is tapped, and sends `reply`."""

    label: str
    reply: str


class Card(Frozen):
    """One card, token or button of a `Screen`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str
    tone: Literal["plain", "good", "bad", "muted", "back", "red", "yellow", "green", "blue", "white"] = "plain"
    """Its colour. Say the same in the text or the note, for those who cannot see colours."""
    note: str = ""
    """Small print under the text."""
    label: str = ""
    """Small print above it, such as its place in a hand."""
    badge: str = ""
    """A word or two on its edge, for what has just happened to it."""
    actions: tuple[Action, ...] = ()
    detail: str = ""
    """What the person is told on tapping it, above any `actions`."""
    reply: str | None = None
    """What choosing it says. Without one, it cannot be chosen."""
    lit: bool = False
    """Whether it stands out, as a card that the last move touched."""
    shade: float | None = Field(default=None, ge=0, le=1)
    """How deeply it is tinted, for a grid of amounts."""


class Group(Frozen):
    """Cards under a heading, five to a row where they fit."""

    title: str = ""
    cards: tuple[Card, ...]
    size: Literal["small", "normal", "large"] = "normal"
    folded: bool = False
    """Whether only its title shows, until that is tapped."""
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """With both of these labels, the cards are a grid, row by row."""
    one_each: bool = False
    """Whether choosing a card drops any other of the group; or in a grid, of its row or its column."""


class Bubble(Frozen):
    """One entry of a chat. Without a `who`, it is the game's own remark."""

    text: str
    who: str = ""
    is_own: bool = False


class Screen(Frozen):
    """A view laid out for a person, in the terminal or the browser."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str
    text: str = ""
    """Its line breaks are kept."""
    groups: tuple[Group, ...] = ()
    cards: tuple[str, ...] = ()
    """Short for a first group of plain words, each of which is its own reply."""
    marked: tuple[str, ...] = ()
    """Those of `cards` to show as targets."""
    pick: int = 0
    """If above 0, the move is the replies of up to this many cards, in the order chosen, with commas between them."""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    """The history so far, as a table under `columns`."""
    chat: tuple[Bubble, ...] = ()
    talk: str = ""
    """If the person may send a message, the label of the box for it."""
    buttons: tuple[str, ...] = ()
    """Replies that have a button each, such as "accept". A study asks for confirmation."""
    label: str = "Your move"
    numeric: bool = False

    def layout(self) -> tuple[Group, ...]:
        """All the groups to draw, that of `cards` included."""
        board = []
        for word in self.cards:
            reply = word if self.pick else None
            if word in self.marked:
                board.append(Card(text=word, tone="good", note="target", reply=reply))
            else:
                board.append(Card(text=word, reply=reply))
        return (Group(cards=tuple(board)), *self.groups) if board else self.groups
