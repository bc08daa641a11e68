"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step
from coopbench_vectors import listed

from .clues import TABLE
from .prompts import GuesserView, SpymasterView
from .rules import SPYMASTER, Deal, Outcome, Settings


def instructions(settings: Settings) -> str:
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


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A wrong guess costs nothing, so asking for fewer, or making fewer, is a blunder."""
    number, has_missed = outcome.number or 0, len(outcome.hits) < len(outcome.guesses)
    mark: Mark | None
    for step in steps:
        if step.seat == SPYMASTER:
            is_timid = number < deal.max_clue and deal.checks_clue
            text = f"gave the clue “{outcome.clue}”, for {number}" + f" of a possible {deal.max_clue}" * is_timid
            mark = "blunder" if is_timid else "unclear" if has_missed else None
            yield Line(text, 1, mark=mark, table=partial(_table, deal, outcome, ()))
        else:
            mark = "blunder" if len(outcome.guesses) < number else "misread" if has_missed else None
            table = partial(_table, deal, outcome, outcome.guesses)
            yield Line(f"guessed {outcome.judged_guesses()}", 2, mark=mark, lost=not outcome.hits, table=table)


def _table(deal: Deal, outcome: Outcome, guesses: Sequence[str]) -> Screen:
    cards = tuple(_card(word, word in deal.targets, word in guesses) for word in deal.board)
    return Screen(title=f"“{outcome.clue}”, for {outcome.number}", groups=(Group(cards=cards),))


def _card(word: str, is_target: bool, is_guessed: bool) -> Card:
    if is_target:
        return Card(text=word, tone="good", note="✓ found" if is_guessed else "target", lit=is_guessed)
    return Card(text=word, tone="bad", note="✗ guessed", lit=True) if is_guessed else Card(text=word)
