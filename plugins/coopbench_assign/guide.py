"""What people are told before the game, and at its end."""

from coopbench import Screen

from .grid import HIGHEST, MIDDLING, SIZE, best, cells, in_words
from .prompts import ChairView
from .rules import Outcome, Settings
from .screens import grid, outlined


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    return f"""\
You and a partner must give each of {SIZE} reviewers one of {SIZE} papers. A grid shows how well a reviewer suits a \
paper: the higher the number, the better. A blank is one that you cannot see. You both score by how good your choice is.

Each of you sees only a part of the grid, so tell each other what you see. The true values run from 0 to {HIGHEST}, \
but each of you sees them multiplied by a secret number from 1 to 10. So “my best” says more than “412”. A pair that \
neither of you sees is worth {MIDDLING}.

You take turns, for {settings.turns} turns in all. On yours, write a message, pass, or tap a paper for each reviewer \
and propose that. You have only {settings.words} words in all, and each digit counts as a word. You may make \
{settings.proposals} proposals.

The game ends when a proposal is accepted. If none is, you score nothing. Your partner may be a person, an AI model \
or a simple program, and wants what you want. They may say little until you write, and may hold out for what they \
see."""


def debrief(view: ChairView, outcome: Outcome, seat: int) -> Screen:
    """The true values, with the agreed assignment outlined."""
    values = {cell: value for cell, value in cells(outcome.values).items() if value != MIDDLING}
    title = f"The true values. A blank is worth {MIDDLING}" + ", and yours are outlined" * bool(outcome.agreed)
    better = "" if outcome.value == outcome.best else f"\nThe best was: {in_words(best(outcome.values))}."
    scale = "Chance is what a random choice is worth on average. It scores 0, and the best 100%."
    return Screen(
        title="You agreed" if outcome.agreed else "You did not agree",
        text=f"{outcome.describe()} {scale}{better}",
        groups=(grid(values, outlined(outcome.agreed), title=title),),
    )
