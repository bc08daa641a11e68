"""Telling a finished episode's story: each reply's turn, line and mark, and the table at each turn."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..contracts.asking import Step
from ..contracts.game import Game, Instance, Outcome
from ..contracts.screens import Screen
from ..contracts.story import Line
from ..errors import GameError
from ..format.record import MARKS
from ..text import encodable

Attempt = dict[str, Any]
"""The fields of a `Move`. Making that is slow, so it waits until a record is wanted."""
Tries = Mapping[int, Sequence[Attempt]]
"""By seat, the replies to one question."""


class Script:
    """An episode's questions, each with its replies and with the moves that were played. A forfeit plays none."""

    def __init__(self, game: Game, instance: Instance) -> None:
        self.turns: list[tuple[Tries, Sequence[Step]]] = []
        self._game, self._instance = game, instance

    def lines(self, outcome: Outcome) -> list[Line]:
        """The game's own, one for each move that was played; or none. Raises whatever its story does."""
        steps = [step for _, own in self.turns for step in own]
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
                    attempt["turn"] = turn
                if seat in told:
                    line = told[seat]
                    own[-1] |= {"line": encodable(line.text), "mark": line.mark, "lost": bool(line.lost)}
        return annotated

    def tables(self, outcome: Outcome) -> dict[int, Screen]:
        """By turn, the table after its last move."""
        tables = {}
        for (turn, _, told), (_, steps) in zip(self._told(outcome), self.turns, strict=True):
            if steps:
                line = told.get(steps[-1].seat)
                screen = line.table() if line and line.table else steps[-1].view.screen()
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
        for tries, steps in self.turns:
            told = {step.seat: line for step, line in zip(steps, lines, strict=False)}
            turn = max((line.turn for line in told.values()), default=turn + 1)
            yield turn, tries, told
