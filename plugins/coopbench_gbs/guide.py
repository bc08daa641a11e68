"""What people are told before a series, and at its end."""

from coopbench import Screen

from .prompts import HIGHEST, TARGETS, PlayerView
from .rules import Outcome, Search, Settings, points


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    series = f" The same group plays {settings.games} games in a row, each with a new target."
    return f"""\
You are in a group of {settings.group_size}. There is a hidden target, from {TARGETS[0]} to {TARGETS[-1]}, and your \
numbers must add up to it exactly.

In each round, everyone chooses a number from 0 to {HIGHEST}, without talking. Then you all hear whether the sum was \
too high or too low. You never see the others’ numbers.

The others may be people, AI models or simple programs. They hear what you hear, and may change their numbers a lot, a \
little, late or not at all.

You have {settings.max_rounds} rounds to hit the target. The sooner you do, the higher your score.\
{series if settings.games > 1 else ""}"""


def debrief(view: PlayerView, outcome: Outcome, seat: int) -> Screen:
    """The last round, and what each game was worth."""
    last, news = outcome.games[-1], ""
    if last.numbers:
        news = f"In the last round you chose {last.numbers[-1][seat]}, and the sum was {sum(last.numbers[-1])}. "
    scoring = f"A hit in round 1 scores 100%, and each further round takes {100 / outcome.max_rounds:.3g} points off."
    return Screen(
        title="The series is over" if len(outcome.games) > 1 else "The game is over",
        text=f"{news}{outcome.describe()}\n{scoring}" + " Your score is the mean." * (len(outcome.games) > 1),
        columns=("Game", "Result", "Score"),
        rows=tuple(
            (str(number), _result(game), f"{points(game, outcome.max_rounds):.0%}")
            for number, game in enumerate(outcome.games, 1)
        ),
    )


def _result(game: Search) -> str:
    return f"hit in round {len(game.numbers)}" if game.ending == "solved" else "not hit"
