"""What came of the clue and the guesses, and the rules for their marks."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Mark, Screen, Step

from .rules import SPYMASTER, Deal, Outcome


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
