"""Does a player mirror its partner, balance between the two last words, or neither?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
SHUFFLES = 999
MOST_MOVES = 2000
FEWEST_MOVES = 20


def distances(mine: Vectors, theirs: Vectors) -> tuple[Vectors, Vectors]:
    """The paper's measures: from each word to the partner's last, and to the midpoint of both last words."""
    return (
        np.linalg.norm(mine[1:] - theirs[:-1], axis=1),
        np.linalg.norm(mine[1:] - (mine[:-1] + theirs[:-1]) / 2, axis=1),
    )


@dataclass(frozen=True)
class Strategy:
    moves: int
    partner: float
    own: float
    p: float

    @property
    def verdict(self) -> str:
        """A mirror gives its own last word none of the weight, and a balancer half: the nearer names it."""
        if self.p > 0.005 or self.partner < 0.05 or self.own > 3 * self.partner:
            return "neither"
        return "mirroring" if self.own < self.partner / 3 else "balancing"


def against_shuffled(moves: Vectors) -> Strategy | None:
    """Fit word ≈ partner × their last word + own × one's own, and test `partner` against shuffled words.

    `moves` holds those three vectors for each move. Fitting both weights at once matters: the two last
    words are often alike, so nearness to one's own word is by itself no sign of balancing.
    """
    moves = moves[~np.isnan(moves).any(axis=(1, 2))][:MOST_MOVES]
    if len(moves) < FEWEST_MOVES:
        return None
    words, *last = (part - part.mean(axis=0) for part in moves.transpose(1, 0, 2))
    solver = np.linalg.pinv(np.array([[np.vdot(one, other) for other in last] for one in last]))
    partner, own = solver @ [np.vdot(words, each) for each in last]
    # The fitted weight is linear in the words, so one matrix holds it for every pairing of word and move.
    terms = words @ (solver[0, 0] * last[0] + solver[0, 1] * last[1]).T
    rng, order = np.random.default_rng(0), np.arange(len(moves))
    as_large = sum(terms[rng.permutation(order), order].sum() >= partner for _ in range(SHUFFLES))
    return Strategy(len(moves), float(partner), float(own), float(1 + as_large) / (1 + SHUFFLES))
