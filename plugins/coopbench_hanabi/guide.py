"""What people are told before the game, and at its end."""

from coopbench import Screen

from .cards import LIVES, PERFECT, TOKENS
from .prompts import SeatView
from .rules import Outcome, Settings
from .screens import fireworks
from .wording import narrated


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    loss = "the game ends" if settings.keep_fireworks else "the game ends, and scores nothing"
    return f"""\
You build five fireworks together, one of each colour, by playing cards in order from 1 to 5. The catch is that you \
see everyone’s cards but your own.

On your turn, tap a card, and do one of three things:
• Give a hint. Choose a colour or a number, and that player is shown all their cards that have it. It costs one of \
your team’s {TOKENS} hints.
• Play one of your cards. If it is the next of its colour, it joins the firework, and a 5 wins back a hint. If not, \
the card is lost, and so is one of {LIVES} lives.
• Discard one of your cards, which wins back a hint. You cannot while you have all {TOKENS}.

Your oldest card is on the left. When one goes, those after it move left, and a new one is drawn on the right. Each \
colour has three 1s, one 5 and two of the rest, so take care what you discard.

You cannot talk, and have agreed on nothing. A partner may be a person, an AI model or a simple program. Some play \
only what hints prove. Others take a hint that proves nothing playable as a signal to play a card, by a rule of \
their own: it need not be a card that the hint points to, and the rule may differ for colours and numbers. They give \
you hints by the same rule, though some of their hints only inform. So watch what they do. One who is told nothing \
for long may play a card blind.

When the last life is lost, {loss}. When the deck runs out, everyone has one more turn. Your score is the number of \
cards on the fireworks, out of {PERFECT}."""


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    """The fireworks as they ended, and the last round."""
    lost = " A game that is lost scores nothing." if outcome.fireworks and not outcome.score else ""
    last_round = [narrated(turn, seat, len(view.hands)) for turn in outcome.last_round]
    return Screen(
        title=f"The game is over: {outcome.fireworks} of {PERFECT} cards",
        text="\n".join([*last_round, outcome.describe() + (lost or " That share is your score.")]),
        groups=(fireworks(outcome.heights),),
    )
