"""One request to a seat, and what became of it."""

from typing import Any, NamedTuple

from ..contracts.asking import Ask, Step
from ..contracts.player import Message, Reply
from ..contracts.story import Line
from ..format.journal import Said
from ..format.record import Mark, Move, Status
from ..readers.reasoning import split_reasoning
from ..text import encodable

AnyReply = str | Reply | Said


class Refusal(NamedTuple):
    """Why a reply was not played."""

    status: Status
    problem: str
    mark: Mark
    is_forfeit: bool


class Call(NamedTuple):
    """The messages that a seat was sent, its reply as it was written, and what came of that."""

    seat: int
    messages: list[Message]
    reply: str
    status: Status
    mark: Mark | None
    line: str | None


class Attempt:
    """It holds only what play needs. A `Move` is slow to make, and a training loop may never want one."""

    reply: AnyReply | None = None
    move: Any = None
    read: str | None = None
    refusal: Refusal | None = None
    turn: int | None = None
    line: Line | None = None
    """With `turn`, it is known only once the story is told."""

    def __init__(self, ask: Ask[Any], number: int, prompt: str, failed_before: int) -> None:
        self.ask = ask
        self.number = number
        """How many replies the seat had given in the episode."""
        self.prompt = prompt
        """Apart from the messages, which a caller may edit."""
        self.failed_before = failed_before
        """How many replies to the same question were refused."""

    @property
    def seat(self) -> int:
        """Whose it is."""
        return self.ask.seat

    @property
    def mark(self) -> Mark | None:
        """The engine's for a reply that was refused, and else the game's."""
        told = self.refusal or self.line
        return told.mark if told else None

    def as_step(self) -> Step:
        """For a move that was played."""
        return Step(self.seat, self.ask.view, self.move)

    def as_call(self, messages: list[Message]) -> Call:
        """For a trainer."""
        status = self.refusal.status if self.refusal else "ok"
        line = self.line.text if self.line else None
        return Call(self.seat, messages, self._said().text, status, self.mark, line)

    def as_move(self, has_history: bool) -> Move:
        """For a record."""
        said, refusal, line = self._said(), self.refusal, self.line
        thoughts, aloud = split_reasoning(said.text)
        return Move(
            seat=self.seat,
            prompt=self.prompt,
            afresh=not (self.failed_before or has_history),
            reply=aloud,
            reasoning=f"{said.reasoning}\n{thoughts}".strip(),
            notes=said.notes,
            status=refusal.status if refusal else "ok",
            read=self.read,
            problem=refusal.problem if refusal else None,
            forfeit=refusal.is_forfeit if refusal else False,
            turn=self.turn,
            line=encodable(line.text) if line else None,
            mark=self.mark,
            lost=bool(line and line.lost),
            usage=said.usage,
        )

    def _said(self) -> Reply | Said:
        assert self.reply is not None
        return Said(text=encodable(self.reply)) if isinstance(self.reply, str) else self.reply


def in_words(move: Any, said: str) -> str:
    """What a reply was read as. Where a move has no words of its own, the reply stands for it."""
    kind: Any = type(move)
    if kind is int:
        return str(move)
    if kind in (tuple, list, set, frozenset):  # not a named tuple, such as Hanabi's move
        parts = [in_words(part, said) for part in move]
        return ", ".join(parts if kind in (tuple, list) else sorted(parts)) or "nothing"
    has_no_words = kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__
    return said if has_no_words else encodable(str(move))
