"""Find the fewest calls that separate two players 0.05 apart, nine times in ten; and try the standard suite's sizes.

The players are stand-ins for good models: each game's best bot that sees only its view (in Concierge, the best that
is quick), with some random moves.
Two of them err independently, on the same instances and partners. Their scores are resampled kind by kind, and put
through the boards' own tests.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray

import coopbench
from coopbench.engine.bots import scores_with_panel
from coopbench.engine.dealer import Dealer
from coopbench.plan.suites import suite_orders
from coopbench.scoring.comparisons import Contrast, paired
from coopbench.scoring.intervals import ALPHA, Scores, overall_interval

GAP, POWER, REACH = 0.05, 0.93, 0.032
"""Both goals have some room to spare, since real models are less steady: they are 0.9 and 0.035."""
INSTANCES, TRIALS = 480, 2000
FEWEST = 4
"""Instances for each kind of partner."""
STAND_INS = {
    "codenames": ("routine", 0.3),
    "concierge": ("anchor-a", 0.2),
    "duet": ("routine", 0.1),
    "gbs": ("adaptive", 0.2),
    "hanabi": ("adaptive", 0.07),
    "wordsync": ("adaptive", 0.3),
}
"""The bot, and the share of its moves that are random."""
REGISTRY = coopbench.Registry()

Sizes = dict[str, int]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Measured:
    """One game: by instance, one stand-in's score and its lead over the other; and the calls that an instance takes."""

    scores: Scores
    leads: Scores
    kinds: int
    calls: float


def measure(name: str) -> Measured:
    """Play both stand-ins with the panel, on a seed that the suite does not use."""
    game, (bot, errs) = REGISTRY.games[name], STAND_INS[name]
    dealer = Dealer.typed(game, {}, seed=1)

    def move(player: str, request: coopbench.Request) -> str:
        rng = Random(f"{player} {request.seed}")
        return game.bots["random" if rng.random() < errs else bot](request.view, rng)

    one, other = (np.array(scores_with_panel(dealer, partial(move, player), range(INSTANCES))) for player in "ab")
    model = "local/model,base_url=http://127.0.0.1:8000/v1"
    teams = coopbench.run(name, players=model, episodes=INSTANCES, dry_run=True).teams
    calls = sum(team.estimate.calls for team in teams if team.estimate) / INSTANCES
    return Measured(one, one - other - (one - other).mean(), len(game.panel), calls)


def trials(games: dict[str, Measured], sizes: Sizes) -> Iterator[list[tuple[Measured, Indices]]]:
    """Runs of the suite: for each game, instances drawn anew, with the kinds in turn."""
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        yield [(game, _drawn(game.kinds, sizes[name], rng)) for name, game in games.items()]


def _drawn(kinds: int, size: int, rng: np.random.Generator) -> Indices:
    return rng.integers(INSTANCES // kinds, size=size) * kinds + np.arange(size) % kinds


def power(games: dict[str, Measured], sizes: Sizes, gap: float) -> float:
    """How often the overall table would separate the two."""

    def is_separated(trial: list[tuple[Measured, Indices]]) -> bool:
        means = [float(game.scores[drawn].mean()) for game, drawn in trial]
        parts = zip(trial, means, strict=True)
        contrast = Contrast(tuple(paired(game.leads[drawn] + gap, mean, mean - gap) for (game, drawn), mean in parts))
        return contrast.chance < ALPHA

    return float(np.mean([is_separated(trial) for trial in trials(games, sizes)]))


def intervals(games: dict[str, Measured], sizes: Sizes) -> tuple[float, float]:
    """How far Overall's interval reaches on its longer side, on average; and how often it covers the truth."""
    truth, reaches, covered = np.mean([game.scores.mean() for game in games.values()]), [], []
    for trial in trials(games, sizes):
        values = [game.scores[drawn] for game, drawn in trial]
        score, (low, high) = np.mean([each.mean() for each in values]), overall_interval(values)
        reaches.append(max(score - low, high - score))
        covered.append(low <= truth <= high)
    return float(np.mean(reaches)), float(np.mean(covered))


def cheapest(games: dict[str, Measured]) -> Sizes:
    """For given calls, the variance is least with each size in proportion to its spread over the root of its cost."""
    shares = {name: math.hypot(game.leads.std(), game.scores.std()) / game.calls**0.5 for name, game in games.items()}
    scale = 100 / max(shares.values())
    while True:
        rounds = {name: max(FEWEST, round(scale * share / games[name].kinds)) for name, share in shares.items()}
        sizes = {name: count * games[name].kinds for name, count in rounds.items()}
        if intervals(games, sizes)[0] <= REACH and power(games, sizes, GAP) >= POWER:
            return sizes
        scale *= 1.04


if __name__ == "__main__":
    games = {name: measure(name) for name in STAND_INS}
    fewest = cheapest(games)
    sizes = {order.games[0].partition("@")[0]: order.episodes or 0 for order in suite_orders("standard", {})}
    print("| Game | Stand-ins' score | Its spread | That of a difference | Calls an instance | Fewest | In the suite |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, game in games.items():
        spreads = f"{game.scores.std():.2f} | {game.leads.std():.2f}"
        print(f"| {name} | {game.scores.mean():.2f} | {spreads} | {game.calls:.1f} | {fewest[name]} | {sizes[name]} |")
    reach, coverage = intervals(games, sizes)
    print(f"The suite makes {sum(sizes[name] * game.calls for name, game in games.items()):,.0f} calls.")
    print(f"Separated: {power(games, sizes, GAP):.1%}, and {power(games, sizes, 0):.1%} of equals.")
    print(f"Overall's interval reaches {reach:.3f}, and covers the truth {coverage:.1%} of the time.")
