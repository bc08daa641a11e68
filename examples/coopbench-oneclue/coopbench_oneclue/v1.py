"""Version 1, kept so that its stored runs can go on. It holds only what differs from the newest."""

from dataclasses import replace
from functools import partial

from pydantic import Field

import coopbench
import coopbench_oneclue as newest


class Settings(newest.Settings):
    words: coopbench.WordList = Field(
        default=tuple(newest.ASSOCIATIONS), min_length=1, description="a file of secret words"
    )


class WriterView(newest.WriterView):
    def prompt(self) -> str:
        return (
            f'You are one of {self.writers} players who each write a one-word clue to the secret word "{self.secret}". '
            "Clues that are the same cancel each other, and a guesser sees the rest. You all win on a right guess. "
            "Reply with your clue, and nothing else."
        )


class GuesserView(newest.GuesserView):
    def prompt(self) -> str:
        clues = ", ".join(self.clues) or "none, since they all cancelled"
        return f"Your partners wrote clues to a secret word. The clues are: {clues}. Reply with that one word."


GAME = replace(
    newest.GAME,
    version=1,
    settings=Settings,
    play=partial(newest.play, writer_view=WriterView, guesser_view=GuesserView, read=coopbench.read_word),
    bots={name: newest.GAME.bots[name] for name in ("random", "anchor-a")},
)
