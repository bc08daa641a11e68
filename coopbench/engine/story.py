"""What became of each reply in an episode: how it was read or refused, and its turn, line and mark."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..contracts.answer_line import split_reasoning
from ..contracts.asking import Ask, Step
from ..contracts.game import Game, Instance, Line, Outcome
from ..contracts.player import Message, Reply
from ..contracts.screens import Screen
from ..errors import GameError
from ..format.journal import Said
from ..format.record import MARKS, Mark, Move, Status
from ..text import encodable

AnyReply = str | Reply | Said
_ONLY_TEXT = Said(text="")


class Call(NamedTuple):
    """The messages that a seat was sent, its reply as it was written, and what came of that."""

    seat: int
    messages: list[Message]
    reply: str
    status: Status
    mark: Mark | None
    line: str | None


@dataclass(slots=True, eq=False)
class Attempt:
    """It holds only what play needs. A `Move` is slow to make, and a training loop may never want one."""

    ask: Ask[Any]
    number: int
    """How many replies the seat had given in the episode."""
    prompt: str
    """Apart from the messages, which a caller may edit."""
    failed_before: int
    """How many replies to the same question were refused."""
    reply: AnyReply | None = None
    text: str = ""
    move: Any = None
    read: str | None = None
    status: Status = "ok"
    problem: str | None = None
    is_forfeit: bool = False
    mark: Mark | None = None
    """The engine's for a reply that was refused. The game's, like `turn` and `line`, comes once the story is told."""
    turn: int | None = None
    line: Line | None = None

    @property
    def seat(self) -> int:
        return self.ask.seat

    def as_call(self, messages: list[Message]) -> Call:
        return Call(self.seat, messages, self.text, self.status, self.mark, self.line.text if self.line else None)

    def as_move(self, has_history: bool) -> Move:
        said = _ONLY_TEXT if isinstance(self.reply, str) or self.reply is None else self.reply
        thoughts, aloud = split_reasoning(self.text)
        return Move(
            seat=self.seat,
            prompt=self.prompt,
            afresh=not (self.failed_before or has_history),
            reply=aloud,
            reasoning=f"{said.reasoning}\n{thoughts}".strip(),
            notes=said.notes,
            status=self.status,
            read=self.read,
            problem=self.problem,
            forfeit=self.is_forfeit,
            turn=self.turn,
            line=encodable(self.line.text) if self.line else None,
            mark=self.mark,
            lost=bool(self.line and self.line.lost),
            usage=said.usage,
            calls=said.calls if isinstance(said, Said) else (),
        )


def move_in_words(move: Any, said: str) -> str:
    """What a reply was read as. Where a move has no words of its own, the reply stands for it."""
    kind: Any = type(move)
    if kind is int:
        return str(move)
    if kind in (tuple, list, set, frozenset):  # not a named tuple, such as Hanabi's move
        parts = [move_in_words(part, said) for part in move]
        return ", ".join(parts if kind in (tuple, list) else sorted(parts)) or "nothing"
    has_no_words = kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__
    return said if has_no_words else encodable(str(move))


Tries = Mapping[int, Sequence[Attempt]]
"""By seat, the replies to one question."""


class Script:
    """An episode's questions, each with its replies."""

    def __init__(self, game: Game, instance: Instance) -> None:
        self.turns: list[Tries] = []
        self._game, self._instance = game, instance

    def lines(self, outcome: Outcome) -> list[Line]:
        """The game's own, one for each move that was played; or none. Raises whatever its story does."""
        steps = [Step(each.seat, each.ask.view, each.move) for tries in self.turns for each in _played(tries)]
        if not (self._game.story and steps):
            return []
        lines = list(self._game.story(self._instance, steps, outcome))
        if len(lines) != len(steps):
            raise GameError(f"story gave {len(lines)} lines for {len(steps)} moves")
        for before, line in zip([Line("", 1), *lines], lines, strict=False):
            if not (isinstance(line.text, str) and type(line.turn) is int and line.mark in (None, *MARKS)):
                raise GameError(f"a line needs text, a whole turn, and one of the marks {', '.join(MARKS)} or None")
            if line.turn < before.turn:
                raise GameError("the turns of a story begin at 1, and never go back")
        return lines

    def annotate(self, outcome: Outcome) -> list[Attempt]:
        """Give every reply its turn, and every move its line and mark. Returns the replies."""
        annotated: list[Attempt] = []
        for turn, tries, told in self._told(outcome):
            for seat, own in tries.items():
                annotated += own
                for attempt in own:
                    attempt.turn = turn
                if seat in told:
                    own[-1].line, own[-1].mark = told[seat], told[seat].mark
        return annotated

    def tables(self, outcome: Outcome) -> dict[int, Screen]:
        """By turn, the table after its last move."""
        tables = {}
        for turn, tries, told in self._told(outcome):
            for last in _played(tries)[-1:]:
                line = told.get(last.seat)
                screen = line.table() if line and line.table else last.ask.view.screen()
                if screen:
                    tables[turn] = screen
        return tables

    def _told(self, outcome: Outcome) -> Iterator[tuple[int, Tries, dict[int, Line]]]:
        """Each question's turn, replies and lines. One without a line has a turn of its own."""
        try:
            lines = iter(self.lines(outcome))
        except Exception:  # `check` reports it, and a score is worth more than its story
            lines = iter(())
        turn = 0
        for tries in self.turns:
            told = {attempt.seat: line for attempt, line in zip(_played(tries), lines, strict=False)}
            turn = max((line.turn for line in told.values()), default=turn + 1)
            yield turn, tries, told


def _played(tries: Tries) -> list[Attempt]:
    """Each seat's move; or none, if one of them has forfeited."""
    last = [own[-1] for own in tries.values()]
    return [] if any(attempt.is_forfeit for attempt in last) else last
