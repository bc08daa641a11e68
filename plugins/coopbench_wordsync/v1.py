"""Version 1, kept for its stored runs. It has free openings, the first reader, and two anchors that both balance."""

from dataclasses import replace
from functools import partial
from typing import Literal

from pydantic import Field

from coopbench import Game, read_word

from . import bots, prompts, rules

QUESTION = "What is your word? Answer with a single word."


class Settings(rules.Settings):
    """Openings are free unless they are set."""

    opening: Literal["free", "dealt"] = Field(default="free", description="free, or dealt: two random words")


class PlayerView(prompts.PlayerView):
    """The same view, in this version's words."""

    def prompt(self) -> str:
        """The last round and the question; at first, the rules too."""
        parts = [self._rules()] if self.round == 1 else []
        if not self.history:
            return f"{parts[0]}\n\nThis is the first round, so any word will do. {QUESTION}"
        mine, theirs = self.history[-1]
        last = (
            f'You were dealt "{mine}" and your partner'
            if self.round == 1
            else f'You said "{mine}" and your partner said'
        )
        parts.append(f"""\
This is round {self.round}. {last} "{theirs}". Used words, which you must not say again: {", ".join(self.used)}.
Try to say the same new word as your partner will. {QUESTION}""")
        return "\n\n".join(parts)

    def _rules(self) -> str:
        language = "English" if self.language == "en" else f'the language with the code "{self.language}"'
        return f"""\
You are playing a cooperative word game with a partner. In each round, you both say one word at the same \
time. You win together as soon as you both say the same word, and the sooner the better. You lose if either \
of you says a word that anyone has already used, or a word that does not exist in {language}, or if there is \
no match after {self.max_rounds} rounds."""


def version_1(newest: Game) -> Game:
    """The game as it was first released."""
    return replace(
        newest,
        version=1,
        settings=Settings,
        play=partial(rules.play, view_type=PlayerView, read=read_word),
        bots={
            "random": bots.random,
            "anchor-a": partial(bots.seek, "minilm", bots.balance),
            "anchor-b": partial(bots.seek, "mpnet", bots.balance),
            "mirror": partial(bots.seek, "minilm", bots.follow),
        },
        episodes=20,
        seatings=None,
        references={},
        stand_in=None,
        panel_problem=None,
    )
