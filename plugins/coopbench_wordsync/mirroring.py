"""Does a player mirror its partner, balance between the two last words, or neither?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
SHUFFLES = 999
MOST_MOVES = 2000
FEWEST_MOVES = 20
SIGNIFICANCE = 0.005
LEAST_PARTNER_WEIGHT = 0.05
LOPSIDED = 3
"""Where one weight is this many times the other, its share is midway between a half and the whole."""


def distances(mine: Vectors, theirs: Vectors) -> tuple[Vectors, Vectors]:
    """The paper's measures: from each word to the partner's last, and to the midpoint of both last words."""
    words, own_last, partner_last = mine[1:], mine[:-1], theirs[:-1]
    midpoints = (own_last + partner_last) / 2
    return np.linalg.norm(words - partner_last, axis=1), np.linalg.norm(words - midpoints, axis=1)


@dataclass(frozen=True)
class Strategy:
    """A fit to a number of moves.

    `partner` and `own` are the weights of the two last words in the next one.
    `p` is the share of shuffles that weigh the partner as much.
    """

    moves: int
    partner: float
    own: float
    p: float

    @property
    def verdict(self) -> str:
        """A mirror gives its own last word none of the weight, and a balancer half: the nearer names it."""
        ignores_partner = self.p > SIGNIFICANCE or self.partner < LEAST_PARTNER_WEIGHT
        follows_itself = self.own > LOPSIDED * self.partner
        if ignores_partner or follows_itself:
            return "neither"
        return "mirroring" if self.own < self.partner / LOPSIDED else "balancing"


def against_shuffled(moves: Vectors) -> Strategy | None:
    """Fit word ≈ partner × their last word + own × one's own, and test `partner` against shuffled words.

    `moves` holds those three vectors for each move. Fitting both weights at once matters: the two last
    words are often alike, so nearness to one's own word is by itself no sign of balancing.

    Moves with an unknown word are left out. The result is None if too few remain.
    """
    has_unknown = np.isnan(moves).any(axis=(1, 2))
    moves = moves[~has_unknown][:MOST_MOVES]
    if len(moves) < FEWEST_MOVES:
        return None
    words, partner_last, own_last = (part - part.mean(axis=0) for part in moves.transpose(1, 0, 2))
    gram = [
        [np.vdot(partner_last, partner_last), np.vdot(partner_last, own_last)],
        [np.vdot(own_last, partner_last), np.vdot(own_last, own_last)],
    ]
    solver = np.linalg.pinv(np.array(gram))
    partner, own = solver @ [np.vdot(words, partner_last), np.vdot(words, own_last)]

    # The fitted weight is linear in the words, so one matrix holds it for every pairing of word and move.
    terms = words @ (solver[0, 0] * partner_last + solver[0, 1] * own_last).T
    rng = np.random.default_rng(0)
    order = np.arange(len(moves))
    shuffled_weights = np.array([terms[rng.permutation(order), order].sum() for _ in range(SHUFFLES)])
    as_large = int(np.count_nonzero(shuffled_weights >= partner))
    p = (1 + as_large) / (1 + SHUFFLES)  # the true order counts as one of the shuffles
    return Strategy(len(moves), float(partner), float(own), p)
