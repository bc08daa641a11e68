"""What came of each word. Only a word that loses by itself is marked, since no rule says what a partner meant."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Screen, Step

from .rules import Deal, Outcome, Pair


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
    """A turn is a round."""
    for seat, view, word in steps:
        is_last = view.round == outcome.rounds
        foul = ""
        if view.is_used(word):
            foul = ", which had been said before"
        elif is_last and outcome.ending == "not_a_word" and word == outcome.offending_word:
            foul = ", which is not in the dictionary"
        end = {"matched": ": a match", "out_of_rounds": ", and the rounds ran out"}.get(outcome.ending, "")
        dealt = f"was dealt “{deal.opening[seat]}”, and " if deal.opening and view.round == 1 else ""
        text = f"{dealt}said “{word}”{foul}{end * (is_last and seat == 1)}"
        table = partial(_table, outcome.words[: len(view.history) + 1], deal.opening is not None)
        yield Line(text, view.round, mark="blunder" if foul else None, lost=bool(foul), table=table)


def _table(said: Sequence[Pair], is_dealt: bool) -> Screen:
    used = {word.casefold() for pair in said[:-1] for word in pair}
    is_match = len({word.casefold() for word in said[-1]}) == 1
    cards = [
        Card(text=word, note=f"P{seat + 1}", tone="bad" if word.casefold() in used else "good" if is_match else "plain")
        for seat, word in enumerate(said[-1])
    ]
    rounds = enumerate(said[:-1], 0 if is_dealt else 1)
    return Screen(
        title="",
        groups=(Group(cards=tuple(cards)),),
        columns=("Round", "P1", "P2"),
        rows=tuple((str(number or "dealt"), *pair) for number, pair in rounds),
    )
