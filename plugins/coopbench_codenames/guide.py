"""What people are told: before the game, before a clue that looks like a slip, and at its end."""

from coopbench import Card, Group, Screen
from coopbench_vectors import listed

from .clues import TABLE
from .prompts import GuesserView, SpymasterView
from .rules import Outcome, Settings


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
    most = settings.max_clue
    return f"""\
You and your partner see a board of {settings.board_size} words. {settings.targets} of them are targets, but only one \
of you, the spymaster, knows which.

The spymaster gives one clue: a single word, and the number of targets that it points to, up to {most}. For “eagle” \
and “robin”, the clue might be “bird”. It may not be a word on the board, or be built from one: as a \
compound, with another ending or in another spelling.

The other player, the guesser, then picks that many words.

You score together for each target that is found, and {most} found is a full score. A wrong guess costs nothing, so a \
number below {most} only gives up points.

Your partner may be a person, an AI model or a simple program, and may know only common words. So a clue works best if \
its meaning plainly links to the targets, and fits them better than it fits any other word."""


def doubt(view: SpymasterView | GuesserView, move: tuple[str, int] | list[str]) -> str | None:
    """A clue that may be misspelt, or whose number would be lowered."""
    if not isinstance(view, SpymasterView) or not isinstance(move, tuple):
        return None
    clue, number = move
    doubts = [doubt_of_clue(clue, view.board)]
    if number > view.max_clue:
        doubts.append(f"The number can be at most {view.max_clue}, so {number} would count as {view.max_clue}.")
    return " ".join(filter(None, doubts)) or None


def doubt_of_clue(clue: str, board: tuple[str, ...]) -> str | None:
    """Why a clue may be a slip, if it may. On a board in another language, none is doubted."""
    is_english = sum(bool(listed(card, TABLE)) for card in board) > len(board) / 2
    return f"We do not know the word “{clue}”. Is it spelt right?" if is_english and not listed(clue, TABLE) else None


def debrief(view: SpymasterView | GuesserView, outcome: Outcome, seat: int) -> Screen:
    """The board with the guesses on it. The guesser learns no more of the targets, since others will get this board."""
    targets = view.targets if isinstance(view, SpymasterView) else ()
    cards = []
    for word in view.board:
        if word in outcome.hits:
            cards.append(Card(text=word, tone="good", note="✓ found"))
        elif word in outcome.guesses:
            cards.append(Card(text=word, tone="bad", note="✗ missed"))
        else:
            cards.append(Card(text=word, tone="muted", note="target" if word in targets else ""))
    found = len(outcome.hits)
    return Screen(
        title=f"{found} target{'s' * (found != 1)} found",
        text=f"{outcome.describe()} The score is the targets found, out of the most that a clue may point to.",
        groups=(Group(cards=tuple(cards)),),
    )
