"""Cards are in capitals, and a clue is refused only if it is a card or an inflection of one."""

from functools import partial
from random import Random

from pydantic import Field

from coopbench import Illegal, Instance, Play, WordList, read_choices, read_word_and_number

from .. import rules
from ..inflection import gives_away
from .prompts import GuesserView, SpymasterView


class Settings(rules.Settings):
    """Word lists lose their capitals."""

    words: WordList = Field(default=rules.WORDS, description="a file of words to draw from, one a line")


class Deal(Instance):
    """A board and its targets."""

    board: tuple[str, ...]
    targets: tuple[str, ...]
    max_clue: int


def deal(settings: Settings, rng: Random) -> Deal:
    """Draw a board, and its targets."""
    board = [word.upper() for word in rng.sample(settings.words, settings.board_size)]
    targets = rng.sample(board, settings.targets)
    return Deal(board=tuple(board), targets=tuple(targets), max_clue=settings.max_clue)


def play(deal: Deal) -> Play[rules.Outcome]:
    """The same turn, with this version's prompts and readers."""
    secret = SpymasterView(board=deal.board, targets=deal.targets, max_clue=deal.max_clue)
    return rules.turn(
        secret, partial(read_clue, board=deal.board), GuesserView, partial(read_choices, labels=["guesser"])
    )


def read_clue(reply: str, board: tuple[str, ...]) -> tuple[str, int]:
    """A word that is no form of a card, and a number of at least 1."""
    try:
        clue, number = read_word_and_number(reply, labels=["clue", "hint", "spymaster"])
    except Illegal:
        raise Illegal("A clue is one word that is not on the board, and then a number, like: animal 2.") from None
    if number < 1:
        raise Illegal("The number must be at least 1.")
    card = gives_away(clue, board)
    if card:
        raise Illegal(f"{clue.upper()} is not allowed, because {card} is on the board. Choose a different word.")
    return clue, number
