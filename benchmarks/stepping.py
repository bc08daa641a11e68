"""How fast a training loop can step episodes, beside the game's own code with no harness around it."""

import time
from collections.abc import Callable, Iterator
from random import Random
from statistics import median

import coopbench

from .processes import Row

EPISODES = 300
ROUNDS = 7
REPLY = "25"


def moves_a_second() -> Iterator[Row]:
    """gbs with every seat saying one number, without and with making each episode's record."""
    registry = coopbench.Registry()
    loops: dict[str, Callable[[], int]] = {
        "bare": lambda: _bare(registry.games["gbs"]),
        "dealt": lambda: _dealt(registry, record=False),
        "recorded": lambda: _dealt(registry, record=True),
    }
    rates: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS):  # in turns, so that a busy machine slows all alike
        for name, loop in loops.items():
            start = time.process_time()
            rates[name].append(loop() / (time.process_time() - start))
    bare, dealt, recorded = map(median, rates.values())
    yield "Moves through `deal` in gbs, against the bare game", dealt, bare, "a second"
    yield "The same, with a record of each episode", recorded, bare, "a second"


def _dealt(registry: coopbench.Registry, record: bool) -> int:
    moves = 0
    for episode in coopbench.deal("gbs", EPISODES, split="train", registry=registry):
        while not episode.done:
            for request in episode.pending:
                episode.submit(request.seat, REPLY)
                moves += 1
        if record:
            episode.record()
    return moves


def _bare(game: coopbench.Game) -> int:
    """Only the rules, the prompts and the reader."""
    moves, settings = 0, game.settings()
    for index in range(EPISODES):
        play, answers = game.play(game.deal(settings, Random(index))), None
        try:
            while isinstance(asks := play.send(answers), tuple):
                answers = [ask.parse(REPLY) for ask in asks if ask.view.prompt()]
                moves += len(asks)
        except StopIteration:
            continue
    return moves
