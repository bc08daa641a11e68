"""The rules: one clue, then the guesses."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Literal, Self

from pydantic import Field, model_validator

import coopbench
from coopbench import Forfeit, Illegal, Instance, Play, Vocabulary, answer_choices, answer_word_and_number, ask, lenient

from .clues import objection
from .prompts import GuesserView, SpymasterView

SPYMASTER, GUESSER = 0, 1
WORDS = tuple((Path(__file__).parent / "words.txt").read_text().split())


class Settings(coopbench.Settings):
    """The defaults are the report's."""

    board_size: int = Field(default=15, ge=2, le=200, description="words on a board")
    targets: int = Field(default=5, ge=1, description="how many of them are targets")
    max_clue: int = Field(default=2, ge=1, description="the highest number that a clue may have")
    words: Vocabulary = Field(default=WORDS, description="a file of words to draw from, one a line")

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
    checks_clue: bool = False
    """False for an imported turn, whose clue a person gave under other rules."""


class Outcome(coopbench.Outcome):
    """The clue and the guesses, as far as the turn got. `clamped` says that the number was lowered."""

    ending: Literal["guessed", "forfeit"]
    clue: str | None = None
    number: int | None = None
    clamped: bool = False
    guesses: tuple[str, ...] = ()
    hits: tuple[str, ...] = ()

    def describe(self) -> str:
        if self.ending == "forfeit":
            return "The turn ended without a legal move."
        return f"The clue was “{self.clue}”, for {self.number}. Guessed: {self.judged_guesses()}."

    def judged_guesses(self) -> str:
        """As in "EAGLE (a target), BANK (no target)"."""
        return ", ".join(f"{word} ({'a target' if word in self.hits else 'no target'})" for word in self.guesses)


def deal(settings: Settings, rng: Random) -> Deal:
    board = rng.sample(settings.words, settings.board_size)
    targets = rng.sample(board, settings.targets)
    return Deal(board=tuple(board), targets=tuple(targets), max_clue=settings.max_clue, checks_clue=True)


def play(deal: Deal) -> Play[Outcome]:
    """One clue, and then up to that many guesses. The score is the targets found, out of `max_clue`."""
    secret = SpymasterView(board=deal.board, targets=deal.targets, max_clue=deal.max_clue)
    clue_reader = lenient(partial(read_clue, board=deal.board)) if deal.checks_clue else read_given_clue
    try:
        clue, wanted = yield from ask(SPYMASTER, secret, clue_reader)
    except Forfeit:
        return Outcome(ending="forfeit", score=0)

    number = min(wanted, secret.max_clue)
    view = GuesserView(board=secret.board, clue=clue, number=number)
    try:
        guesses = yield from ask(GUESSER, view, lenient(partial(answer_choices, options=secret.board, most=number)))
    except Forfeit:
        guesses = []

    hits = tuple(word for word in guesses if word in secret.targets)
    return Outcome(
        ending="guessed" if guesses else "forfeit",
        score=len(hits) / secret.max_clue,
        clue=clue,
        number=number,
        clamped=wanted > number,
        guesses=tuple(guesses),
        hits=hits,
    )


def read_clue(reply: str, board: Sequence[str]) -> tuple[str, int]:
    """A word that is not built from a card, and a number of at least 1."""
    clue, number = answer_word_and_number(reply)
    if number < 1:
        raise Illegal("The number must be at least 1.")
    reason = objection(clue, board)
    if reason:
        raise Illegal(f'The clue "{clue}" is not allowed: {reason}. Choose a different word.')
    return clue, number


def read_given_clue(reply: str) -> tuple[str, int]:
    """A clue that a person gave under other rules. It is played as it is, whatever stands before its number."""
    try:
        return read_clue(reply, board=())
    except Illegal:
        clue, _, number = reply.strip().rpartition(" ")
        if not (number.isdecimal() and int(number)):
            raise
        return clue.lower(), int(number)
