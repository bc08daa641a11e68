"""What came of each number, and the rule for its mark."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step

from .bots import needed
from .prompts import HIGHEST, PlayerView
from .rules import Deal, Outcome, Search

SLIGHT = 3
"""A sum may be so far out by rounding alone."""


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A turn is a round, counted through the series. Its last line tells the sum."""
    size = deal.setup.group_size
    for place, (seat, view, number) in enumerate(steps):
        game, count = outcome.games[view.game - 1], len(view.rounds) + 1
        total = sum(game.numbers[count - 1])
        text = f"chose {number}"
        is_lost = game.ending == "out_of_rounds" and count == len(game.numbers)
        if seat == size - 1:
            text += f". In game {view.game}, round {count}, the sum was {total}: {_verdict(game, total)}"
            text += ", and the rounds ran out" * is_lost
        table = partial(_table, game, view.game, count)
        yield Line(text, place // size + 1, mark=_mark(view, number, total), table=table)


def _mark(view: PlayerView, number: int, total: int) -> Mark | None:
    """A misreading leaves the sum no nearer to where the feedback pointed, when another number would have got there.

    The seat must have seen its partners react before. Without the sum it sees too little, and gets no mark.
    """
    last = view.rounds[-1] if view.rounds else None
    if last is None or last.total is None or (len(view.rounds) < 2 and not view.last_game):
        return None
    wanted = needed(view.rounds)
    out_by = total - last.total - wanted
    return "misread" if abs(out_by) >= max(abs(wanted), SLIGHT) and 0 <= number - out_by <= HIGHEST else None


def _verdict(game: Search, total: int) -> str:
    if total == game.target:
        return "just right"
    size = f" by {abs(total - game.target)}" if game.feedback == "numerical" else ""
    return f"too {'high' if total > game.target else 'low'}{size}"


def _table(game: Search, number: int, count: int) -> Screen:
    numbers, before = game.numbers[count - 1], game.numbers[max(0, count - 2)]
    seats = []
    for seat, (now, was) in enumerate(zip(numbers, before, strict=True)):
        change = f", {now - was:+}" if now != was else ""
        seats.append(Card(text=str(now), note=f"P{seat + 1}{change}", lit=now != was))
    total = Card(text=str(sum(numbers)), note="sum", tone="good" if sum(numbers) == game.target else "bad")
    return Screen(
        title=f"Game {number}, round {count}",
        groups=(Group(cards=(*seats, total, Card(text=str(game.target), note="hidden target", tone="muted"))),),
        columns=("Round", "Numbers", "Sum", "Feedback"),
        rows=tuple(
            (str(place), " + ".join(map(str, each)), str(sum(each)), _verdict(game, sum(each)))
            for place, each in enumerate(game.numbers[:count], 1)
        ),
    )
