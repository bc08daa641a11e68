"""Fit Hanabi's `bot/person` to recorded people, or check how well it predicts them.

DIR holds the logs of Eger, Martens and Alfaro Córdoba (2017), loose or in a tar archive.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from coopbench import UsageError
from coopbench_hanabi import importer
from coopbench_hanabi.importer import PERSON
from coopbench_hanabi.people import (
    CUE_STEPS,
    WEIGHTS,
    Sight,
    Weights,
    fitted,
    legal_moves,
    likeliest_move,
    of_move,
    of_position,
    steps,
)
from coopbench_hanabi.rules import Settings, view_of
from coopbench_hanabi.table import Move
from coopbench_hanabi.view import Knowledge

COUNTED_GAMES, FITTED_GAMES = 8, 24
"""Of each person's, from their first. Otherwise the few who played hundreds would outweigh the rest."""
EARLIER = re.compile(r"^Old GID: *(\w+)", re.M)
MOST_MOVES = {"play": 5, "discard": 5, "hint": 10}
HIDDEN, EPOCHS, BATCH = 48, 14, 128
RATE, DECAY, DROPOUT = 4e-3, 3e-4, 0.15
WEIGHT_STEPS = 1000
"""What a weight of 1 is stored as."""
FOLDS = 4
FEWEST_MOVES, SHRINK = 30, 2
"""Someone with so many moves gets weights of their own, which are drawn towards the common ones this strongly."""

Array = NDArray[Any]
Network = dict[str, Array]


@dataclass(frozen=True)
class Log(importer.Log):
    """A finished game, with the name of its person's first, and how many they had played before it."""

    person: str
    number: int


def read_logs(folder: Path) -> list[Log]:
    """A log names its person's game before, which may not have been finished."""
    texts, logs = importer.read_texts(folder), []
    earlier = {name: found[1].lower() for name, text in texts.items() if (found := EARLIER.search(text))}
    for name, log in importer.finished_games(texts).items():
        chain = [name]
        while chain[-1] in earlier and earlier[chain[-1]] not in chain:
            chain.append(earlier[chain[-1]])
        logs.append(Log(**vars(log), person=chain[-1], number=len(chain) - 1))
    return logs


class Choices(NamedTuple):
    """People's moves, with a row for each. Every kind of move has `MOST_MOVES` places, of which some are legal."""

    position: Array
    moves: dict[str, Array]
    is_legal: Array
    chosen: Array
    person: Array


def decisions(log: Log) -> Iterator[tuple[Knowledge, Move]]:
    """Each of the person's turns: what a seat of ours would see, and what they did."""
    for table, move in log.positions():
        if table.seat == PERSON:
            yield view_of(table, Settings(), PERSON, table.legal_moves()), move


def choices_in(logs: Sequence[Log]) -> Choices:
    """Of the moves that our rules allow."""
    positions, is_legal, chosen, people = [], [], [], []
    moves: dict[str, list[list[Array]]] = {kind: [] for kind in MOST_MOVES}
    for log in logs:
        for view, made in decisions(log) if log.number < FITTED_GAMES else ():
            sight, legal = Sight(view), legal_moves(view)
            if made not in legal:
                continue
            places: list[Move | None] = []
            for kind, most in MOST_MOVES.items():
                own = [move for move in legal if move.kind == kind]
                moves[kind].append([steps(of_move(sight, move)).astype(np.int8) for move in own])
                places += [*own, *[None] * (most - len(own))]
            positions.append(steps(of_position(sight)))
            is_legal.append([move is not None for move in places])
            chosen.append(places.index(made))
            people.append(log.person)
    padded = {kind: _padded(moves[kind], most) / CUE_STEPS for kind, most in MOST_MOVES.items()}
    position = np.array(positions, np.float32) / CUE_STEPS
    return Choices(position, padded, np.array(is_legal), np.array(chosen), np.array(people))


def _padded(rows: Sequence[list[Array]], places: int) -> Array:
    first = next((move for row in rows for move in row), None)
    if first is None:
        raise UsageError("there are too few moves to fit")
    padded = np.zeros((len(rows), places, len(first)), np.float32)
    for into, row in zip(padded, rows, strict=True):
        if row:
            into[: len(row)] = row
    return padded


def fit(choices: Choices, rows: Array) -> Weights:
    """Make these rows likely under a softmax over the legal moves, by Adam with a rate that falls to nothing."""
    rng = np.random.default_rng(0)
    network: Network = {}
    for kind, moves in choices.moves.items():
        network[f"{kind}.position"] = rng.normal(0, 0.1, (choices.position.shape[1], HIDDEN))
        network[f"{kind}.move"] = rng.normal(0, 0.1, (moves.shape[2], HIDDEN))
        network[f"{kind}.appeal"] = rng.normal(0, 0.1, HIDDEN)
    mean = {name: np.zeros_like(weights) for name, weights in network.items()}
    square = dict(mean)
    batches = [batch for _ in range(EPOCHS) for batch in np.array_split(rng.permutation(rows), len(rows) // BATCH + 1)]
    for step, batch in enumerate(batches, 1):
        for name, slope in _gradient(network, choices, batch, rng).items():
            slope += DECAY * network[name]
            mean[name] = 0.9 * mean[name] + 0.1 * slope
            square[name] = 0.99 * square[name] + 0.01 * slope**2
            size = np.sqrt(square[name] / (1 - 0.99**step)) + 1e-7
            network[name] -= RATE * (1 - step / len(batches)) * mean[name] / size
    return {name: np.rint(weights * WEIGHT_STEPS).astype(np.int64) for name, weights in network.items()}


def _gradient(network: Network, choices: Choices, batch: Array, rng: np.random.Generator) -> Network:
    """Of the mean cross-entropy."""
    position, moves = choices.position[batch], {kind: choices.moves[kind][batch] for kind in MOST_MOVES}
    hidden = {}
    for kind in MOST_MOVES:
        given = moves[kind] @ network[f"{kind}.move"] + (position @ network[f"{kind}.position"])[:, None]
        is_kept = rng.random((len(batch), 1, HIDDEN)) > DROPOUT
        hidden[kind] = np.maximum(given, 0) * is_kept / (1 - DROPOUT)
    appeal = np.concatenate([hidden[kind] @ network[f"{kind}.appeal"] for kind in MOST_MOVES], axis=1)
    error = softmax(np.where(choices.is_legal[batch], appeal, -np.inf), axis=1)
    error[np.arange(len(batch)), choices.chosen[batch]] -= 1
    by_kind = np.split(error / len(batch), np.cumsum(list(MOST_MOVES.values()))[:-1], axis=1)

    gradient = {}
    for kind, own in zip(MOST_MOVES, by_kind, strict=True):
        of_hidden = own[..., None] * network[f"{kind}.appeal"] * (hidden[kind] > 0) / (1 - DROPOUT)
        gradient[f"{kind}.appeal"] = np.tensordot(own, hidden[kind], axes=2)
        gradient[f"{kind}.move"] = np.tensordot(moves[kind], of_hidden, axes=([0, 1], [0, 1]))
        gradient[f"{kind}.position"] = position.T @ of_hidden.sum(axis=1)
    return gradient


def own_weights(choices: Choices, rows: Array, weights: Weights) -> Weights:
    """What to add to each `KIND.appeal` to make one person's rows likely, by a softmax with a ridge."""
    common = {name: each / WEIGHT_STEPS for name, each in weights.items()}
    blocks = []
    for place, kind in enumerate(MOST_MOVES):
        given = choices.moves[kind][rows] @ common[f"{kind}.move"]
        hidden = np.maximum(given + (choices.position[rows] @ common[f"{kind}.position"])[:, None], 0)
        blocks.append(np.pad(hidden, [(0, 0), (0, 0), (place * HIDDEN, (len(MOST_MOVES) - 1 - place) * HIDDEN)]))
    hidden = np.concatenate(blocks, axis=1)
    appeal, made = np.concatenate([common[f"{kind}.appeal"] for kind in MOST_MOVES]), choices.chosen[rows]

    def loss(own: Array) -> tuple[float, Array]:
        chances = softmax(np.where(choices.is_legal[rows], hidden @ (appeal + own), -np.inf), axis=1)
        surprise = -np.log(chances[np.arange(len(rows)), made]).sum()
        chances[np.arange(len(rows)), made] -= 1
        return surprise + SHRINK * own @ own / 2, np.tensordot(chances, hidden, axes=2) + SHRINK * own

    own = np.rint(minimize(loss, np.zeros_like(appeal), jac=True, method="L-BFGS-B").x * WEIGHT_STEPS).astype(np.int64)
    return {f"{kind}.own": part for kind, part in zip(MOST_MOVES, np.split(own, len(MOST_MOVES)), strict=True)}


def with_people(choices: Choices, weights: Weights) -> Weights:
    """With a row for each person who made enough moves. Nothing in it says who they were."""
    everyones = (np.flatnonzero(choices.person == person) for person in np.unique(choices.person))
    own = [own_weights(choices, rows, weights) for rows in everyones if len(rows) >= FEWEST_MOVES]
    if not own:
        raise UsageError(f"nobody made the {FEWEST_MOVES} moves that a partner needs")
    return {**weights, **{name: np.array([each[name] for each in own]) for name in own[0]}}


def predicted(logs: Sequence[Log], weights: Weights) -> list[bool]:
    """For each move in people's first games, whether it is the bot's. One that our rules forbid never is."""
    counted = (log for log in logs if log.number < COUNTED_GAMES)
    return [likeliest_move(view, weights) == made for log in counted for view, made in decisions(log)]


def held_out(logs: Sequence[Log]) -> list[bool]:
    """The same, with each person predicted by weights that were fitted without them."""
    choices, people = choices_in(logs), sorted({log.person for log in logs})
    Random(0).shuffle(people)
    hits = []
    for fold in range(FOLDS):
        left_out = people[fold::FOLDS]
        weights = fit(choices, np.flatnonzero(~np.isin(choices.person, left_out)))
        hits += predicted([log for log in logs if log.person in left_out], weights)
    return hits


def main() -> None:
    """Write the weights, or print a share as the last line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--out", type=Path, default=WEIGHTS, help="where to write weights, if not into the game")
    task.add_argument("--check", action="store_true", help="print the share of moves that the game's weights predict")
    task.add_argument("--held-out", action="store_true", help="the same for people who are left out of the fit")
    flags = parser.parse_args()

    logs = read_logs(flags.folder)
    if not logs:
        raise UsageError(f"{flags.folder} has no finished game")
    print(f"{len(logs):,} games by {len({log.person for log in logs})} people")
    if flags.check or flags.held_out:
        hits = predicted(logs, fitted()) if flags.check else held_out(logs)
        print(f"Of {len(hits):,} moves in each person's first {COUNTED_GAMES} games, the share predicted is")
        print(f"{np.mean(hits):.4f}")
    else:
        choices = choices_in(logs)
        weights = with_people(choices, fit(choices, np.arange(len(choices.chosen))))
        small: dict[str, Any] = {name: each.astype(np.int16) for name, each in weights.items()}
        np.savez_compressed(flags.out, **small)
        print(f"wrote {flags.out}")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(f"error: {error}")
