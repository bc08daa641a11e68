"""Telling a finished episode's story: each reply's turn, line and mark, and the table at each turn."""

from collections.abc import Iterator, Mapping, Sequence

from ..contracts.game import Game, Instance, Outcome
from ..contracts.screens import Screen
from ..contracts.story import Line
from ..errors import GameError
from ..format.record import MARKS
from .attempt import Attempt

Tries = Mapping[int, Sequence[Attempt]]
"""By seat, the replies to one question."""


class Script:
    """An episode's questions, each with its replies."""

    def __init__(self, game: Game, instance: Instance) -> None:
        self.turns: list[Tries] = []
        self._game, self._instance = game, instance

    def lines(self, outcome: Outcome) -> list[Line]:
        """The game's own, one for each move that was played; or none. Raises whatever its story does."""
        steps = [attempt.as_step() for tries in self.turns for attempt in _played(tries)]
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
                own[-1].line = told.get(seat)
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
    return [] if any(attempt.refusal for attempt in last) else last
