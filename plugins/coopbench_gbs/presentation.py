"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step

from .bots import needed
from .prompts import HIGHEST, TARGETS, PlayerView
from .rules import Deal, Outcome, Search, Settings, points

SLIGHT = 3
"""A sum may be so far out by rounding alone."""


def instructions(settings: Settings) -> str:
    series = f" The same group plays {settings.games} games in a row, each with a new target."
    return f"""\
You are in a group of {settings.group_size}. There is a hidden target, from {TARGETS[0]} to {TARGETS[-1]}, and your \
numbers must add up to it exactly.

In each round, everyone chooses a number from 0 to {HIGHEST}, without talking. Then you all hear whether the sum was \
too high or too low. You never see the others’ numbers.

The others may be people, AI models or simple programs. They hear what you hear, and may change their numbers a lot, a \
little, late or not at all.

You have {settings.max_rounds} rounds to hit the target. The sooner you do, the higher your score.\
{series if settings.games > 1 else ""}"""


def debrief(view: PlayerView, outcome: Outcome, seat: int) -> Screen:
    last, news = outcome.games[-1], ""
    if last.numbers:
        news = f"In the last round you chose {last.numbers[-1][seat]}, and the sum was {sum(last.numbers[-1])}. "
    scoring = f"A hit in round 1 scores 100%, and each further round takes {100 / outcome.max_rounds:.3g} points off."
    return Screen(
        title="The series is over" if len(outcome.games) > 1 else "The game is over",
        text=f"{news}{outcome.describe()}\n{scoring}" + " Your score is the mean." * (len(outcome.games) > 1),
        columns=("Game", "Result", "Score"),
        rows=tuple(
            (str(number), _result(game), f"{points(game, outcome.max_rounds):.0%}")
            for number, game in enumerate(outcome.games, 1)
        ),
    )


def _result(game: Search) -> str:
    return f"hit in round {len(game.numbers)}" if game.ending == "solved" else "not hit"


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
