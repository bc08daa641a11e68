"""The grid and the chat, as a person sees them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product

from coopbench import Bubble, Card, Group, Screen

from .grid import ACCEPT, PAPERS, PASS, REJECT, REVIEWERS, SIZE, Act, Assignment, Cell, Knowledge, cells, in_words, pair

KEY = "How well each reviewer (row) suits each paper (column)"


def screen(view: Knowledge) -> Screen:
    """While a proposal awaits its answer, it is lit. At any other time, the person can tap one together."""
    may_tap = view.offer is None and view.proposals_left(view.seat) > 0
    words, is_moving = view.words_left(), view.task == "move"
    names = ("You", "Your partner") if view.seat == 0 else ("Your partner", "You")
    title, advice = _task(view)
    return Screen(
        title=title,
        text=advice,
        groups=(grid(cells(view.known), outlined(view.offer), may_tap, KEY),),
        pick=SIZE * may_tap,
        chat=tuple(chat(view.acts, names, view.seat)),
        talk=f"A message ({words} words left)" if is_moving and words else "",
        buttons=(ACCEPT, REJECT) if view.task == "answer" else (PASS,) * is_moving,
        label=f"Propose ({view.proposals_left(view.seat)} left)" if may_tap else "Your move",
    )


def grid(
    values: Mapping[Cell, int],
    lit: Collection[Cell],
    may_tap: bool = False,
    title: str = "",
    notes: Mapping[Cell, str] | None = None,
) -> Group:
    """The darker a card, the higher its value."""
    top = max(values.values(), default=0) or 1
    cards = (
        Card(
            text=str(values.get(cell, "")),
            shade=round(max(0, values[cell]) / top, 2) if cell in values else None,
            note=notes.get(cell, "") if notes else "",
            lit=cell in lit,
            reply=pair(*cell) if may_tap else None,
        )
        for cell in product(range(SIZE), range(SIZE))
    )
    return Group(title=title, cards=tuple(cards), rows=REVIEWERS, columns=PAPERS, one_each=True)


def chat(acts: Sequence[Act], names: Sequence[str], own: int) -> Iterator[Bubble]:
    """What was said, with the proposals and their answers between."""
    for act in acts:
        name = names[act.seat]
        if act.talk:
            yield Bubble(who=name, text=act.talk.text, is_own=act.seat == own)
        elif act.proposal and act.is_accepted is None:  # in words, it would push the talk out of view
            yield Bubble(text=f"{name} proposed the outlined pairs.")
        elif act.proposal:
            answer = f"{names[1 - act.seat]} {'accepted' if act.is_accepted else 'rejected'} it."
            yield Bubble(text=f"{name} proposed: {in_words(act.proposal)}. {answer}")
        else:
            yield Bubble(text=f"{name} passed.")


def outlined(assignment: Assignment | None) -> list[Cell]:
    return list(enumerate(assignment or ()))


def _task(view: Knowledge) -> tuple[str, str]:
    """A title, and a line of advice."""
    if view.task == "answer":
        last = " If you reject it, the game ends with nothing." * view.is_last_chance
        return (
            "Do you accept this proposal?",
            f"Your partner proposes the outlined pairs. Accepting ends the game.{last}",
        )
    if view.offer:
        return "Your partner is weighing your proposal", ""
    turn = f"Turn {len(view.acts) + 1} of {view.limits.turns}"
    whose = "your partner’s" if view.task == "wait" else "the last" if view.turns_left == 1 else "yours"
    if not view.proposals_left(view.seat):
        return f"{turn}: {whose}", "You have no proposals left, so only your partner can make one."
    if view.task == "wait":
        return f"{turn}: {whose}", "Meanwhile, you can tap your choices."
    if view.turns_left == 1:
        return f"{turn}: {whose}", "Only a proposal can still score."
    return f"{turn}: {whose}", "Write, or tap one paper in each row to propose."
