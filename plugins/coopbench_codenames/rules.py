"""The rules: one clue, then the guesses."""

from functools import partial
from pathlib import Path
from random import Random
from typing import Literal, Self

from pydantic import Field, model_validator

import coopbench
from coopbench import Forfeit, Illegal, Instance, Play, WordList, ask, read_choices, read_word_and_number

from .inflection import gives_away
from .prompts import GuesserView, SpymasterView

SPYMASTER, GUESSER = 0, 1
WORDS = tuple((Path(__file__).parent / "words.txt").read_text().split())


class Settings(coopbench.Settings):
    """The defaults are the report's."""

    board_size: int = Field(default=15, ge=2, le=200, description="words on a board")
    targets: int = Field(default=5, ge=1, description="how many of them are targets")
    max_clue: int = Field(default=2, ge=1, description="the highest number that a clue may have")
    words: WordList = Field(default=WORDS, description="a file of words to draw from, one a line")

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if len(self.words) < self.board_size:
            raise ValueError(f"words has {len(self.words)} different entries, too few for a board of {self.board_size}")
        if not self.max_clue <= self.targets < self.board_size:
            raise ValueError("targets must be at least max_clue, and less than board_size")
        return self


class Deal(Instance):
    """A board and its targets."""

    board: tuple[str, ...]
    targets: tuple[str, ...]
    max_clue: int


class Outcome(coopbench.Outcome):
    """The clue and the guesses, as far as the turn got. `clamped` says that the number was lowered."""

    ending: Literal["guessed", "forfeit"]
    clue: str | None = None
    number: int | None = None
    clamped: bool = False
    guesses: tuple[str, ...] = ()
    hits: tuple[str, ...] = ()

    def describe(self) -> str:
        """The clue, and which guesses were right."""
        if self.ending == "forfeit":
            return "The turn ended without a legal move."
        guesses = ", ".join(f"{word} ({'a target' if word in self.hits else 'no target'})" for word in self.guesses)
        return f"The clue was {str(self.clue).upper()} {self.number}. Guessed: {guesses}."


def deal(settings: Settings, rng: Random) -> Deal:
    """Draw a board, and its targets."""
    board = [word.upper() for word in rng.sample(settings.words, settings.board_size)]
    targets = rng.sample(board, settings.targets)
    return Deal(board=tuple(board), targets=tuple(targets), max_clue=settings.max_clue)


def play(deal: Deal) -> Play[Outcome]:
    """One clue, and then up to that many guesses."""
    try:
        secret = SpymasterView(board=deal.board, targets=deal.targets, max_clue=deal.max_clue)
        clue, wanted = yield from ask(SPYMASTER, secret, partial(read_clue, board=deal.board))
    except Forfeit:
        return Outcome(ending="forfeit", score=0)

    number = min(wanted, deal.max_clue)
    try:
        view = GuesserView(board=deal.board, clue=clue, number=number)
        guesses = yield from ask(
            GUESSER, view, partial(read_choices, options=deal.board, most=number, labels=["guesser"])
        )
    except Forfeit:
        guesses = []

    hits = tuple(word for word in guesses if word in deal.targets)
    return Outcome(
        ending="guessed" if guesses else "forfeit",
        score=len(hits) / deal.max_clue,
        clue=clue,
        number=number,
        clamped=wanted > number,
        guesses=tuple(guesses),
        hits=hits,
    )


def read_clue(reply: str, board: tuple[str, ...]) -> tuple[str, int]:
    """A word that gives no card away, and a number of at least 1."""
    try:
        clue, number = read_word_and_number(reply, labels=["clue", "hint", "spymaster"])
    except Illegal:
        raise Illegal("A clue is one word that is not on the board, and then a number, like: animal 2.") from None
    if number < 1:
        raise Illegal("The number must be at least 1.")
    if entry := gives_away(clue, board):
        raise Illegal(f"{clue.upper()} is not allowed, because {entry} is on the board. Choose a different word.")
    return clue, number
