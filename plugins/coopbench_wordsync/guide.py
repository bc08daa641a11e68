"""What people are told: before the game, before a word that would lose it, and at its end."""

from coopbench import Screen

from .prompts import PlayerView
from .rules import Outcome, Settings


def instructions(settings: Settings) -> str:
    """The rules, for someone who has never heard of the game."""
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
    """A repeat loses at once."""
    if view.is_used(word):
        return f"“{word}” has been used already, so it would lose the game."
    return None


def debrief(view: PlayerView, outcome: Outcome, seat: int) -> Screen:
    """All the words, and whose ended the game."""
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
