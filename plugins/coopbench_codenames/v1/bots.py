"""Two anchors, which take unknown words apart and give a clue for fewer targets when that is safer."""

from functools import partial
from random import Random

from coopbench import Bot
from coopbench_vectors import ONE, space, spoken

from ..inflection import gives_away
from .prompts import GuesserView, SpymasterView

SAFE = ONE * 12 // 5
"""The least merit at which an anchor gives a clue for more than one target."""


def random(view: SpymasterView | GuesserView, rng: Random) -> str:
    """Any legal clue, or any guesses."""
    if isinstance(view, GuesserView):
        return ", ".join(rng.sample(view.board, view.number))
    while gives_away(clue := rng.choice(spoken()), view.board):
        pass
    return f"{clue.upper()} {view.max_clue}"


def anchor(table: str, view: SpymasterView | GuesserView, rng: Random) -> str:
    """Play either role by the vectors in `table`."""
    return _guess(table, view, rng) if isinstance(view, GuesserView) else _clue(table, view)


def _guess(table: str, view: GuesserView, rng: Random) -> str:
    """The nearest words. The shuffle makes the guess a random one when the clue is unknown."""
    board = rng.sample(view.board, len(view.board))
    nearness = dict(zip(board, space(table).similarities(view.clue, board), strict=True))
    return ", ".join(sorted(board, key=nearness.__getitem__, reverse=True)[: view.number])


def _clue(table: str, view: SpymasterView) -> str:
    """The safe clue for the most targets. Its merit is its nearness to them, less that to the two nearest others."""
    vectors = space(table)
    others = [word for word in view.board if word not in view.targets]
    nearness, danger = (vectors.to_spoken(words, broad=True) for words in (view.targets, others))
    nearness.sort(axis=0)
    danger.sort(axis=0)
    for number in range(view.max_clue, 0, -1):
        clues = vectors.best_first(5 * nearness[-number] + nearness[-1] - 2 * danger[-2:].sum(axis=0))
        clue, merit = next(each for each in clues if not gives_away(each[0], view.board))
        if merit >= SAFE:
            break
    return f"{clue.upper()} {number}"


BOTS: dict[str, Bot] = {"random": random, "anchor-a": partial(anchor, "minilm"), "anchor-b": partial(anchor, "mpnet")}
