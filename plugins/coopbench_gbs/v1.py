"""Version 1, kept for its stored runs. It has long series, the first reader, and anchors that both do their share."""

from dataclasses import replace
from functools import partial

from pydantic import Field

from coopbench import Game, read_number

from . import bots, prompts, rules
from .prompts import HIGHEST, TARGETS


class Settings(rules.Settings):
    """The publication's series are the default."""

    games: int = Field(default=10, ge=1, le=30, description="games in a series")
    max_rounds: int = Field(default=15, ge=1, le=50, description="rounds before a game is lost")


class PlayerView(prompts.PlayerView):
    """The same view, in this version's words."""

    def prompt(self) -> str:
        """What is new since the seat's last move, and the question."""
        cot = 'Think step by step, then end with "Answer:" and your number.'
        question = (
            f"This is round {len(self.rounds) + 1}. What is your number, between 0 and {HIGHEST}? "
            f"{cot if self.setup.prompt == 'cot' else 'Answer with a single number.'}"
        )
        if self.rounds:
            return f"{self.rounds[-1]}\n{question}"
        return f"{self._rules() if self.game == 1 else self._last_result()}\n\n{self._opening()}\n{question}"

    def _rules(self) -> str:
        return f"""\
You are one of {self.setup.group_size} players in a cooperative number game. In each round, every player \
chooses a whole number from 0 to {HIGHEST}, at the same time and without talking. The group wins when the sum \
of the numbers equals a hidden target, which lies from {TARGETS[0]} to {TARGETS[-1]}, and the sooner the better. \
You never see the others' numbers, and they get the same feedback as you. A game is lost after \
{self.setup.max_rounds} rounds. The same group plays every game, each with a new target."""


def version_1(newest: Game) -> Game:
    """The game as it was first released."""
    return replace(
        newest,
        version=1,
        settings=Settings,
        play=partial(rules.play, view_type=PlayerView, read=read_number),
        bots={
            "random": bots.random,
            "anchor-a": partial(bots.adjust, lambda size, rng: 1 / size),
            "anchor-b": partial(bots.adjust, lambda size, rng: (0.5 + rng.random()) / size),
            "overreact": bots.BOTS["overreact"],
        },
        episodes=10,
        seatings=None,
        references={},
        stand_in=None,
    )
