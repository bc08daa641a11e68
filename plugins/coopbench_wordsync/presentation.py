"""What people read around the game: its instructions and debrief, and a line and a mark for each move of a replay."""

from collections.abc import Iterator, Sequence
from functools import partial

from coopbench import Card, Group, Line, Screen, Step

from .prompts import PlayerView
from .rules import Deal, Outcome, Pair, Settings


def instructions(settings: Settings) -> str:
    start = (
        "You each start with a word that is dealt to you, and counts as used. " if settings.opening == "dealt" else ""
    )
    return f"""\
You and your partner try to say the same word at the same time.

{start}In each round you both type one word, and then see what the other typed. If the words differ, you try again. \
It helps to look for a word that links the last two: after “sun” and “night”, you might both say “moon”.

No word may be used twice, by either of you, and every word must be in the dictionary. Otherwise the game is lost, so \
we will ask before we play a word like that.

Your partner may be a person, an AI model or a simple program. They may move towards your words or keep to their own, \
so watch what they do. Only the very same word is a match or a repeat, so common words in their basic form are best.

You have {settings.max_rounds} rounds. The sooner you match, the higher your score, and without a match it is 0."""


def doubt(view: PlayerView, word: str) -> str | None:
    if view.is_used(word):
        return f"“{word}” has been used already, so it would lose the game."
    return None


def debrief(view: PlayerView, outcome: Outcome, seat: int) -> Screen:
    whose = "Your" if outcome.offending_seat == seat else "Your partner’s"
    texts = {
        "matched": f"{outcome.describe()} A match in round 1 scores 100%, and each further round takes "
        f"{100 / view.max_rounds:.3g} points off.",
        "repeated": f"{whose} word {outcome.describe()}",
        "not_a_word": f"{whose} word {outcome.describe()}",
    }
    return Screen(
        title="You matched" if outcome.ending == "matched" else "No match",
        text=texts.get(outcome.ending, outcome.describe()) + (" Only a match scores." if not outcome.score else ""),
        columns=("You", "Your partner"),
        rows=tuple((pair[seat], pair[1 - seat]) for pair in outcome.words),
    )


def story(deal: Deal, steps: Sequence[Step], outcome: Outcome) -> Iterator[Line]:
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
