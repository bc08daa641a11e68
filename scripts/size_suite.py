"""Find the sizes of the standard suite: the fewest tokens that separate two players 0.05 apart, nine times in ten.

The players are stand-ins for good models: each game's best bot, which makes a random move now and then. Two of them err
independently, on the same instances. Their paired differences are resampled, and put through the boards' own test.
"""

import math
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

import coopbench
from coopbench.analysis.boards import FEWEST_INSTANCES
from coopbench.analysis.comparisons import MAIN_SHARE, Contrast, Paired
from coopbench.analysis.statistics import ALPHA, Scores
from coopbench.plan.dealer import Dealer
from coopbench.play.bots import scores_with_panel

GAP, POWER = 0.05, 0.9
INSTANCES, TRIALS = 120, 4000
STAND_INS = {
    "codenames": ("expert", 0.3),
    "duet": ("expert", 0.1),
    "gbs": ("adaptive", 0.2),
    "hanabi": ("adaptive", 0.07),
    "wordsync": ("adaptive", 0.3),
}
"""The bot, and the share of its moves that are random."""
REGISTRY = coopbench.Registry()


@dataclass(frozen=True)
class Measured:
    """One game: what the stand-ins score, their differences by instance, and the tokens that an instance takes."""

    score: float
    differences: Scores
    tokens: float


def measure(name: str) -> Measured:
    """Play both stand-ins with the panel."""
    game, (bot, errs) = REGISTRY.games[name], STAND_INS[name]
    dealer = Dealer.typed(game, {}, seed=0, split="train")

    def move(player: str, request: coopbench.Request) -> str:
        rng = Random(f"{player} {request.seed}")
        return game.bots["random" if rng.random() < errs else bot](request.view, rng)

    one, other = (
        np.reshape(scores_with_panel(dealer, partial(move, player), range(INSTANCES)), (INSTANCES, -1)).mean(axis=1)
        for player in "ab"
    )
    model = "local/model,base_url=http://127.0.0.1:8000/v1"
    teams = coopbench.run(name, players=model, partners=["panel", "self"], episodes=25, dry_run=True).teams
    tokens = sum(team.estimate.input_tokens + team.estimate.output_tokens for team in teams if team.estimate) / 25
    return Measured(float((one + other).mean() / 2), one - other - (one - other).mean(), tokens)


def power(games: dict[str, Measured], sizes: dict[str, int], gap: float) -> float:
    """How often the overall table would separate the two."""
    rng = np.random.default_rng(0)
    drawn = [rng.choice(games[name].differences, (TRIALS, size)) + gap for name, size in sizes.items()]
    tests = (Contrast(tuple(Paired.of(game[trial]) for game in drawn)) for trial in range(TRIALS))
    return float(np.mean([test.p < MAIN_SHARE * ALPHA for test in tests]))


def cheapest(games: dict[str, Measured]) -> dict[str, int]:
    """For given tokens, the variance is least with each size in proportion to its spread over the root of its cost."""
    shares = {name: game.differences.std() / math.sqrt(game.tokens) for name, game in games.items()}
    scale = 1 / max(shares.values())
    while True:
        sizes = {name: max(FEWEST_INSTANCES, round(scale * share)) for name, share in shares.items()}
        reached = power(games, sizes, GAP)
        if reached >= POWER:
            return sizes
        scale *= 1.01 if reached > POWER - 0.05 else 1.1


if __name__ == "__main__":
    games = {name: measure(name) for name in STAND_INS}
    sizes = cheapest(games)
    print(
        "| Game | Stand-ins' score | Spread of a difference | Tokens an instance | Instances |\n|---|--:|--:|--:|--:|"
    )
    for name, game in games.items():
        print(f"| {name} | {game.score:.2f} | {game.differences.std():.3f} | {game.tokens:,.0f} | {sizes[name]} |")
    tokens = sum(sizes[name] * game.tokens for name, game in games.items())
    print(
        f"{tokens:,.0f} tokens. Separated: {power(games, sizes, GAP):.1%}, and {power(games, sizes, 0):.1%} of equals."
    )
