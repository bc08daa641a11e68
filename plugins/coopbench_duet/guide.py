"""What people are told: before the game, before a clue that looks like a slip, and at its end."""

from coopbench import Card, Group, Screen
from coopbench_codenames.guide import doubt_of_clue

from .key import AGENTS, AGENTS_A_SIDE, BEST, CARDS, MOST_BONUS, found_in
from .prompts import SeatView
from .rules import LOST_BY_A_GUESS, Outcome, Settings
from .screens import HISTORY, history, news


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    return f"""\
You and your partner see the same {CARDS} words, but each of you has a secret side of the board. On your side, \
{AGENTS_A_SIDE} words are agents, which your partner must find, and 3 are assassins, which they must avoid. Their \
side has its own. Together there are {AGENTS} different agents to find.

You take turns to give a clue: one word, and the number of your agents that it points to. For “eagle” and “robin”, \
you might say “bird 2”. A clue may not be a word that is still on the board, or be built from one.

The other player taps their guesses, the surest first: as many as they like, for this clue or earlier ones. They are \
turned over in that order, on the side of whoever gave the clue, until one is not an agent. An assassin ends the \
game and halves your score. Any other miss only ends the turn, and that word may still be an agent on the other \
side.

So a word that is an assassin on your side may be safe for you to pick. Of your 3 assassins, one is an agent on your \
partner’s side, one is harmless and one is an assassin there too. Of your {AGENTS_A_SIDE} agents, 3 are theirs too \
and one is their assassin. Of your 13 other words, 5 are their agents and one is their assassin.

There are {settings.turns} clues in all. Once one side’s agents are all found, the other player gives the rest. \
After the last clue you may each guess once more, but a miss then halves your score. You score a point for each \
agent; and if you find all, up to {MOST_BONUS} for clues that you did not need. A full score is {BEST} points.

Your partner may be a person, an AI model, or a simple program that goes by how closely words are related. A program \
may know only common words, and guess at random for any other. So watch which clues they give and understand."""


def doubt(view: SeatView, move: tuple[str, int] | list[str]) -> str | None:
    """A clue that may be misspelt."""
    return doubt_of_clue(move[0], view.board) if isinstance(move, tuple) else None


def debrief(view: SeatView, outcome: Outcome, seat: int) -> Screen:
    """The board as it ended, with the card that lost the game. It has the colours of neither side."""
    turns = outcome.turns
    fatal = turns[-1].miss if outcome.ending in LOST_BY_A_GUESS else None
    role = "an assassin" if outcome.ending == "assassin" else "not an agent"
    cards = []
    for word in view.board:
        if word == fatal:
            cards.append(Card(text=word, tone="bad", note=role.removeprefix("an "), badge="ended it", lit=True))
        elif word in found_in(turns):
            cards.append(Card(text=word, tone="good", note="✓ found"))
        else:
            cards.append(Card(text=word, tone="muted"))
    scoring = outcome.describe()
    if fatal:  # the news has said what ended the game, so only the last sentence is needed
        scoring = scoring.rpartition(". ")[2]
    if outcome.ending != "won":
        scoring += f" Only a win can earn the last {MOST_BONUS} points."
    return Screen(
        title="You won" if outcome.ending == "won" else "The game is over",
        text="\n".join([*(news(last, seat, role) for last in turns[-1:]), scoring]),
        groups=(Group(title="The agents that you found together", cards=tuple(cards)),),
        columns=HISTORY,
        rows=history(turns, seat),
    )
