"""The simulations whose figures docs/ranking.md gives. Run with -s to print them."""

import numpy as np
import pytest
from scipy.stats import binomtest

from coopbench.analysis.statistics import Contrast, ranks, score_interval

TRIALS = 2000
KINDS = {
    "won or lost": lambda rng, mean, size: rng.binomial(1, mean, size),
    "halves": lambda rng, mean, size: rng.binomial(2, mean, size) / 2,
    "smooth": lambda rng, mean, size: rng.beta(4 * mean, 4 * (1 - mean), size),
    "steady but for forfeits": lambda rng, mean, size: rng.binomial(1, max(0.9, mean), size) * mean / max(0.9, mean),
}
MEANS = [0.01, 0.05, 0.15, 0.5, 0.85, 0.95, 0.99]


@pytest.mark.parametrize("instances", [20, 100])
def test_intervals_cover_the_true_score(instances):
    rng, coverage = np.random.default_rng(0), []
    for draw in KINDS.values():
        for mean in MEANS:
            low, high = np.array([score_interval(each) for each in draw(rng, mean, (TRIALS, instances))]).T
            assert (high - low > 0.01).all()
            coverage.append(np.mean((low <= mean) & (mean <= high)))
    print(f"scores, {instances} instances: worst {min(coverage):.1%}, mean {np.mean(coverage):.1%}")
    assert min(coverage) >= 0.93


@pytest.mark.parametrize("instances", [20, 100])
def test_intervals_cover_the_true_difference(instances):
    rng, coverage = np.random.default_rng(0), []
    for draw in KINDS.values():
        for one, other in [(0.01, 0.01), (0.15, 0.01), (0.5, 0.5), (0.85, 0.5), (0.99, 0.85), (0.95, 0.05)]:
            paired = draw(rng, one, (TRIALS, instances)) - draw(rng, other, (TRIALS, instances))
            low, high = np.array([Contrast.of(each).interval() for each in paired]).T
            coverage.append(np.mean((low <= one - other) & (one - other <= high)))
    print(f"differences, {instances} instances: worst {min(coverage):.1%}, mean {np.mean(coverage):.1%}")
    assert min(coverage) >= 0.93


def share_split(rng, draw, means, instances, trials=500):
    split = 0
    for _ in range(trials):
        scores = {name: draw(rng, mean, instances) for name, mean in enumerate(means)}
        order = sorted(scores, key=lambda name: -scores[name].mean())
        split += max(ranks(order, lambda one, other: Contrast.of(scores[one] - scores[other])).values()) > 1  # noqa: B023
    return split / trials


@pytest.mark.parametrize("players", [2, 8])
def test_equal_players_seldom_differ_in_rank(players):
    rng = np.random.default_rng(0)
    shares = [
        share_split(rng, draw, [mean] * players, size)
        for draw in KINDS.values()
        for mean in (0.05, 0.5, 0.95)
        for size in (20, 100)
    ]
    print(f"{players} equal players: worst {max(shares):.1%}")
    assert max(shares) <= 0.1


def test_a_real_difference_is_found():
    found = share_split(np.random.default_rng(0), KINDS["halves"], [0.7, 0.5], 100)
    print(f"0.7 against 0.5 on 100 instances: {found:.1%}")
    assert found > 0.9


@pytest.mark.parametrize("wins", [0, 1, 7, 20])
def test_for_wins_and_losses_the_interval_is_clopper_and_pearsons(wins):
    assert score_interval(np.arange(20) < wins) == pytest.approx(tuple(binomtest(wins, 20).proportion_ci()))
