"""What came of each turn, and the rules for its mark."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from coopbench import Line, Screen, Step, Talk

from .grid import ACCEPT, Act, Assignment, Known, Proposal, cells, in_words, worth
from .rules import Deal, Outcome
from .screens import chat, grid, outlined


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
