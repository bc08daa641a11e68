"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from coopbench import Line, Screen, Step, Talk

from .grid import ACCEPT, HIGHEST, MIDDLING, SIZE, Act, Assignment, Known, Proposal, best, cells, in_words, worth
from .prompts import ChairView
from .rules import Deal, Outcome, Settings
from .screens import chat, grid, outlined


def instructions(settings: Settings) -> str:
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


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A proposal and its answer are one turn. No rule says what a message meant, so only blunders are marked."""
    for _, view, move in steps:
        turn = len(view.acts) + (view.task == "move")
        table = partial(_table, deal, outcome.acts[:turn])
        is_lost = outcome.ending == "no_agreement" and turn == len(outcome.acts)
        if isinstance(move, Proposal):
            text = (
                f"proposed {in_words(move.papers)}, which is worth {worth(deal.values, move.papers)} of {outcome.best}"
            )
            yield Line(text, turn, mark="blunder" if _can_be_bettered(view.known, move.papers) else None, table=table)
            continue
        if view.task == "answer":
            text = "accepted it" if move == ACCEPT else "rejected it"
        else:
            text = f"wrote {move}" if isinstance(move, Talk) else "passed"
        had_a_way_out = view.task == "answer" or view.proposals_left(view.seat)
        text += ", and no proposal could follow" * is_lost
        yield Line(text, turn, mark="blunder" if is_lost and had_a_way_out else None, lost=is_lost, table=table)


def _can_be_bettered(known: Known, papers: Assignment) -> bool:
    """Whether two reviewers would gain by swapping papers, by four values that the seat sees."""
    seen = cells(known)
    for (one, its), (other, theirs) in combinations(enumerate(papers), 2):
        now, swapped = [(one, its), (other, theirs)], [(one, theirs), (other, its)]
        sees_all_four = all(cell in seen for cell in now + swapped)
        if sees_all_four and sum(seen[cell] for cell in swapped) > sum(seen[cell] for cell in now):
            return True
    return False


def _table(deal: Deal, acts: Sequence[Act]) -> Screen:
    """The true values that either seat sees, and who sees each."""
    one, other = (cells(deal.known(seat, scale=1)) for seat in (0, 1))
    seers = dict.fromkeys(one, "P1") | {cell: "both" if cell in one else "P2" for cell in other}
    values = grid(one | other, outlined(acts[-1].proposal), title="The true values, and who sees each", notes=seers)
    return Screen(title="", groups=(values,), chat=tuple(chat(acts, ("P1", "P2"), 0)))
