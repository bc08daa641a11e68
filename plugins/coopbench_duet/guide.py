"""What people are told: before the game, before a clue that looks like a slip, and at its end."""

from coopbench import Screen
from coopbench_codenames.guide import doubt_of_clue

from .key import AGENTS, AGENTS_A_SIDE, BEST, CARDS, MOST_BONUS
from .prompts import SeatView
from .rules import Outcome, Settings


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    return f"""\
You and your partner see a board of {CARDS} words, among which {AGENTS} agents are hidden. You know {AGENTS_A_SIDE} of \
them, which your partner must find. Your partner knows {AGENTS_A_SIDE} too, which you must find. A few are the same.

You take turns to give a clue: one word, and the number of your agents that it points to. For “eagle” and “robin”, \
you might say “bird 2”. The other player taps their guesses, the surest first. They are turned over in that order, \
until one is not an agent.

Each of you also knows three assassins, which the other must avoid: picking one ends the game and halves your score. \
Your guesses are judged by what your partner knows, so a word that is an assassin for you may be safe for you to pick.

There are {settings.turns} clues in all. After those you may each guess once more, but a miss then halves your score.

You score a point for each agent, and up to {MOST_BONUS} for clues that you did not need. A full score \
is {BEST} points."""


def doubt(view: SeatView, move: tuple[str, int] | list[str]) -> str | None:
    """A clue that may be misspelt."""
    return doubt_of_clue(move[0], view.board) if isinstance(move, tuple) else None


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    """The board and the turns as they ended, and who made a fatal guess."""
    screen = view.model_copy(update={"turns": outcome.turns, "task": "wait", "begun": None}).screen()
    text = outcome.describe()
    if outcome.ending in ("assassin", "last_guess_missed"):
        text = f"{'You' if outcome.turns[-1].guesser == seat else 'Your partner'} made the last guess. {text}"
    return screen.model_copy(
        update={"title": "You won" if outcome.ending == "won" else "The game is over", "text": text}
    )
