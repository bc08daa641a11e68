"""What people are told before the game, and at its end."""

from coopbench import Screen

from .cards import LIVES, PERFECT, TOKENS
from .prompts import SeatView
from .rules import Outcome, Settings
from .screens import fireworks
from .telling import happened


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    loss = "the game ends" if settings.keep_fireworks else "the game ends, and scores nothing"
    return f"""\
You build five fireworks together, one of each colour, by playing cards in order from 1 to 5. The catch is that you \
see everyone’s cards but your own.

On your turn, do one of three things:
• Give a hint. Choose a colour or a number, and that player learns which of their cards have it. It costs one of your \
team’s {TOKENS} hint tokens.
• Play one of your cards. If it is the next of its colour, it joins the firework. If not, you lose one of {LIVES} lives.
• Discard one of your cards, which wins back a hint token.

Each colour has three 1s, one 5 and two of the rest, so take care what you discard. You cannot talk, so think about \
why a hint was given.

When the last life is lost, {loss}. When the deck runs out, everyone has one more turn. Your score is the number of \
cards on the fireworks, out of {PERFECT}."""


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    """The fireworks as they ended, and the last round."""
    lost = " A game that is lost scores nothing." if outcome.fireworks and not outcome.score else ""
    return Screen(
        title=f"{outcome.fireworks} of {PERFECT} cards",
        text=outcome.describe() + (lost or " That share is your score."),
        groups=(fireworks(outcome.heights),),
        columns=("Turn", "The last moves"),
        rows=tuple((str(turn.number), happened(turn, seat)) for turn in outcome.last_round),
    )
