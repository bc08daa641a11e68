"""The rules: a series of games, in each of which the group's numbers must add up to a hidden target."""

from functools import partial
from itertools import cycle
from random import Random
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

import coopbench
from coopbench import Ask, Forfeit, Frozen, Instance, Play, answer_number, ask_all, lenient

from .prompts import HIGHEST, TARGETS, Feedback, PlayerView, Round, Setup

Target = Annotated[int, Field(ge=TARGETS[0], le=TARGETS[-1])]
Ending = Literal["solved", "out_of_rounds", "forfeit"]


class Settings(coopbench.Settings):
    """The group, the series and what players are told."""

    group_size: int = Field(default=3, ge=2, le=50, description="players in the group")
    games: int = Field(default=4, ge=1, le=30, description="games in a series")
    max_rounds: int = Field(default=10, ge=1, le=50, description="rounds before a game is lost")
    feedback: Feedback | Literal["alternating"] = Field(
        default="alternating", description="directional, numerical, or alternating between them"
    )
    show_sum: bool = Field(default=True, description="whether players are told the sum")
    prompt: Literal["zero-shot", "cot"] = Field(default="zero-shot", description="zero-shot, or cot: reason first")
    targets: tuple[Target, ...] | None = Field(default=None, description="the targets, like 60,75; or from the seed")

    @model_validator(mode="before")
    @classmethod
    def _a_game_a_target(cls, values: Any) -> Any:
        given = values.get("targets")
        return {"games": len(given), **values} if isinstance(given, list | tuple) else values

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.targets is not None and len(self.targets) != self.games:
            raise ValueError(f"there are {len(self.targets)} targets for {self.games} games")
        return self


class Deal(Instance):
    """The target and the kind of feedback of each game in a series."""

    setup: Setup
    targets: tuple[int, ...]
    feedback: tuple[Feedback, ...]


class Search(Frozen):
    """One game of the series."""

    target: int
    feedback: Feedback
    ending: Ending
    numbers: tuple[tuple[int, ...], ...]
    """By round, then by seat."""


class Outcome(coopbench.Outcome):
    """Every game of the series."""

    ending: Literal["all_solved", "some_solved", "none_solved"]
    max_rounds: int
    games: tuple[Search, ...]

    def rounds(self, game: Search) -> int:
        """An unsolved game counts as all its rounds."""
        return len(game.numbers) if game.ending == "solved" else self.max_rounds

    def describe(self) -> str:
        solved = sum(game.ending == "solved" for game in self.games)
        last = "solved" if self.games[-1].ending == "solved" else "not solved"
        return f"The last game was {last}. The group solved {solved} of {len(self.games)}."


def deal(settings: Settings, rng: Random) -> Deal:
    targets = settings.targets or tuple(rng.choice(TARGETS) for _ in range(settings.games))
    kinds: list[Feedback] = ["directional", "numerical"] if settings.feedback == "alternating" else [settings.feedback]
    setup = Setup(**settings.model_dump(include=set(Setup.model_fields)))
    return Deal(setup=setup, targets=targets, feedback=tuple(kind for kind, _ in zip(cycle(kinds), targets)))


def play(deal: Deal) -> Play[Outcome]:
    """Each game of the series in turn. A forfeit loses only the game that it is in."""
    setup, seats = deal.setup, range(deal.setup.group_size)
    read_choice = lenient(partial(answer_number, low=0, high=HIGHEST))
    games: list[Search] = []
    heard: list[tuple[Round, ...]] = [() for _ in seats]
    for game, (target, feedback) in enumerate(zip(deal.targets, deal.feedback, strict=True), 1):
        before, heard = heard, [() for _ in seats]
        numbers: list[tuple[int, ...]] = []
        ending: Ending = "out_of_rounds"
        for _ in range(setup.max_rounds):
            views = (
                PlayerView(setup=setup, game=game, feedback=feedback, rounds=heard[seat], last_game=before[seat])
                for seat in seats
            )
            try:
                chosen = yield from ask_all(Ask(seat, view, read_choice) for seat, view in enumerate(views))
            except Forfeit:
                ending = "forfeit"
                break
            numbers.append(tuple(chosen))
            told = _feedback(setup, feedback, sum(chosen), target)
            heard = [(*heard[seat], Round(chosen[seat], *told)) for seat in seats]
            if sum(chosen) == target:
                ending = "solved"
                break
        games.append(Search(target=target, feedback=feedback, ending=ending, numbers=tuple(numbers)))

    scores = [points(game, setup.max_rounds) for game in games]
    return Outcome(
        ending="all_solved" if all(scores) else "some_solved" if any(scores) else "none_solved",
        score=fmean(scores),
        max_rounds=setup.max_rounds,
        games=tuple(games),
    )


def _feedback(setup: Setup, kind: Feedback, total: int, target: int) -> tuple[int | None, int, int | None]:
    """What all players hear of a round: the sum, the sign of the error and its size, as far as each is told."""
    sign = (total > target) - (total < target)
    return total if setup.show_sum else None, sign, abs(total - target) if kind == "numerical" else None


def points(game: Search, max_rounds: int) -> float:
    """For a solved game: 1 in the first round, and a step less for each further one."""
    return (max_rounds + 1 - len(game.numbers)) / max_rounds if game.ending == "solved" else 0.0
