"""The move that a recorded person would most likely make.

A small network for each kind of move turns the cues into an appeal. It counts in whole numbers, so that every machine
chooses alike.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..cards import COLOURS, RANKS, Move
from ..view import Knowledge
from . import cues
from .sight import Sight

WEIGHTS = Path(__file__).with_name("weights.npz")
Weights = Mapping[str, NDArray[np.int64]]
"""For each kind of move: `KIND.position` and `KIND.move`, from cues to hidden units; and `KIND.appeal`, from those.

`KIND.own` has a row for each person, which is added to the last of these.
"""
CUE_STEPS = 60
"""What a cue of 1 counts as."""


@cache
def fitted() -> Weights:
    """Those that ship."""
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.int64) for name in stored}


def people() -> int:
    """How many have weights of their own."""
    return len(fitted()["hint.own"])


def likeliest_move(view: Knowledge, weights: Weights, person: int | None = None) -> Move:
    """The first of the moves that appeal most, to one person or to people at large."""
    sight, moves = Sight(view), legal_moves(view)
    position = steps(cues.of_position(sight))
    shared = {kind: position @ weights[f"{kind}.position"] for kind in {move.kind for move in moves}}

    def appeal(move: Move) -> int:
        hidden = shared[move.kind] + steps(cues.of_move(sight, move)) @ weights[f"{move.kind}.move"]
        own = 0 if person is None else weights[f"{move.kind}.own"][person]
        return int(np.maximum(hidden, 0) @ (weights[f"{move.kind}.appeal"] + own))

    return max(moves, key=appeal)


def legal_moves(view: Knowledge) -> list[Move]:
    """Those that a view has in words."""
    slots = range(len(view.told[view.seat]))
    moves = [Move("play", slot) for slot in slots] + [Move("discard", slot) for slot in slots]
    moves += [Move("hint", to=seat, trait=trait) for seat in view.others for trait in COLOURS + RANKS]
    return [move for move in moves if str(move) in view.moves]


def steps(noticed: cues.Cues) -> NDArray[np.int64]:
    """Cues as whole numbers."""
    return np.array([round(cue * CUE_STEPS) for cue in noticed.values()], np.int64)
