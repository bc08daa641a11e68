"""What each seat knows, and how it is told."""

from typing import Literal, NamedTuple

from pydantic import SkipValidation

from coopbench import Frozen, Screen, View

HIGHEST = 50
TARGETS = range(51, 101)
Feedback = Literal["directional", "numerical"]


class Setup(Frozen):
    """What every player knows from the start."""

    group_size: int
    games: int
    max_rounds: int
    show_sum: bool
    prompt: Literal["zero-shot", "cot"]


class Round(NamedTuple):
    """What one player knows of a round."""

    number: int
    total: int | None
    sign: int
    """1 is too high, -1 too low and 0 just right."""
    size: int | None

    @property
    def verdict(self) -> str:
        words = ("just right", "too high", "too low")[self.sign]
        return f"{words} by {self.size}" if self.size else words

    def __str__(self) -> str:
        total = "" if self.total is None else f" {self.total}, which is"
        return f"You chose {self.number}. The group's sum was{total} {self.verdict}."


class PlayerView(View):
    """One's own numbers and the feedback on them, in this game and the last."""

    setup: Setup
    game: int
    feedback: Feedback
    # Checking the rounds anew for each view would make a game quadratic in its length.
    rounds: SkipValidation[tuple[Round, ...]]
    last_game: SkipValidation[tuple[Round, ...]]

    def prompt(self) -> str:
        """What is new since the seat's last move, and the question."""
        think = "Think step by step, then end" if self.setup.prompt == "cot" else "End"
        question = f'Round {len(self.rounds) + 1}. {think} with a line that has "Answer:" and your number.'
        if self.rounds:
            return f"{self.rounds[-1]}\n{question}"
        return f"{self._rules() if self.game == 1 else self._last_result()}\n\n{self._opening()}\n{question}"

    def _rules(self) -> str:
        rounds = self.setup.max_rounds
        return f"""\
You are one of {self.setup.group_size} players in a cooperative number game. In each round, every player \
chooses a whole number from 0 to {HIGHEST}, at the same time and without talking. The group wins when the sum \
of the numbers equals a hidden target from {TARGETS[0]} to {TARGETS[-1]}. A win in round 1 scores {rounds} points, \
and each further round takes one off. With no win in {rounds} rounds, the game scores nothing.

You never see the others' numbers, and they get the same feedback as you. They may be people, language models or \
simple programs, and may react to the feedback strongly, a little, late or not at all. The same group plays every \
game, each with a new target."""

    def _last_result(self) -> str:
        if self.last_game and self.last_game[-1].sign == 0:
            return f"{self.last_game[-1]} Your group won that game."
        if len(self.last_game) == self.setup.max_rounds:
            return f"{self.last_game[-1]} That game is lost: it has run out of rounds."
        return "That game is lost: a player gave no valid number."

    def _opening(self) -> str:
        told = "the sum, and whether it" if self.setup.show_sum else "whether the sum"
        size = ", and by how much" if self.feedback == "numerical" else ""
        feedback = f"After each round you hear {told} is too high or too low{size}."
        return f"Game {self.game} of {self.setup.games} begins. {feedback}"

    def screen(self) -> Screen:
        news = f"{self._last_result()} " if self.game > 1 and not self.rounds else ""
        return Screen(
            title=f"Game {self.game} of {self.setup.games}, round {len(self.rounds) + 1} of {self.setup.max_rounds}",
            text=f"{news}The numbers of all {self.setup.group_size} players must add up to a hidden target from "
            f"{TARGETS[0]} to {TARGETS[-1]}. {'' if self.rounds else self._opening()}".strip(),
            columns=("Round", "Your number", "Sum", "Feedback"),
            rows=tuple(
                (str(count), str(each.number), "?" if each.total is None else str(each.total), each.verdict)
                for count, each in enumerate(self.rounds, 1)
            ),
            label=f"Your number, from 0 to {HIGHEST}",
            numeric=True,
        )
