"""The simulations whose figures docs/ranking.md gives. Run with -s to print them."""

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from coopbench.analysis.comparisons import Comparisons, Contrast, Paired
from coopbench.analysis.statistics import score_interval

TRIALS = 2000
SIZES = [10, 20, 100]
KINDS = {
    "won or lost": lambda rng, mean, size: rng.binomial(1, mean, size),
    "halves": lambda rng, mean, size: rng.binomial(2, mean, size) / 2,
    "smooth": lambda rng, mean, size: rng.beta(4 * mean, 4 * (1 - mean), size),
    "steady but for forfeits": lambda rng, mean, size: rng.binomial(1, max(0.9, mean), size) * mean / max(0.9, mean),
}
MEANS = [0.01, 0.05, 0.15, 0.5, 0.85, 0.95, 0.99]


def contrast(*games):
    return Contrast(tuple(Paired.of(np.asarray(differences, float)) for differences in games))


def compared(scores):
    """Players are numbered, and any two share the instances that the one with fewer has."""

    def between(one, other):
        shared = min(len(scores[one]), len(scores[other]))
        return contrast(scores[one][:shared] - scores[other][:shared])

    order = sorted(range(len(scores)), key=lambda name: -scores[name].mean())
    return Comparisons(order, order, between)


def share_split(boards):
    return np.mean([max(compared(scores).ranks.values()) > 1 for scores in boards])


@pytest.mark.parametrize("instances", SIZES)
def test_intervals_cover_the_true_score(instances):
    rng, coverage = np.random.default_rng(0), []
    for draw in KINDS.values():
        for mean in MEANS:
            low, high = np.array([score_interval(each) for each in draw(rng, mean, (TRIALS, instances))]).T
            assert (high - low > 0.01).all()
            coverage.append(np.mean((low <= mean) & (mean <= high)))
    print(f"scores, {instances} instances: worst {min(coverage):.1%}, mean {np.mean(coverage):.1%}")
    assert min(coverage) >= 0.93


@pytest.mark.parametrize("instances", SIZES)
def test_intervals_cover_the_true_difference(instances):
    rng, coverage = np.random.default_rng(0), {}
    for kind, draw in KINDS.items():
        for one, other in [(0.01, 0.01), (0.15, 0.01), (0.5, 0.5), (0.85, 0.5), (0.99, 0.85), (0.95, 0.05)]:
            paired = draw(rng, one, (TRIALS, instances)) - draw(rng, other, (TRIALS, instances))
            low, high = np.array([contrast(each).interval() for each in paired]).T
            coverage[kind, one, other] = np.mean((low <= one - other) & (one - other <= high))
    worst, mean = min(coverage.values()), np.mean(list(coverage.values()))
    others = min(value for (kind, *_), value in coverage.items() if kind != "steady but for forfeits")
    print(f"differences, {instances} instances: mean {mean:.1%}, worst {worst:.1%}, or {others:.1%} without forfeits")
    assert mean >= {10: 0.89, 20: 0.92, 100: 0.94}[instances]


@pytest.mark.parametrize("instances", SIZES)
@pytest.mark.parametrize(("players", "boards"), [(2, 4000), (12, 500)])
def test_equal_players_seldom_differ_in_rank(players, boards, instances):
    rng = np.random.default_rng(0)
    cases = [(draw, mean) for draw in KINDS.values() for mean in (0.1, 0.5)]
    shares = [share_split(draw(rng, mean, (boards, players, instances))) for draw, mean in cases]
    print(f"{players} equal players, {instances} instances: worst {max(shares):.1%}")
    assert max(shares) <= 0.05


@pytest.mark.parametrize("players", [2, 12])
def test_a_steady_gap_is_separated_on_ten_instances(players):
    rng = np.random.default_rng(0)
    boards = rng.uniform(0.3, 0.7, (300, 1, 10)) + rng.normal(0, 0.04, (300, players, 10))
    boards[:, 0] += 0.15
    found = np.mean([compared(scores).ranks[1] > 1 for scores in boards])
    print(f"a steady gap among {players} players: {found:.1%}")
    assert found > 0.95


def test_a_difference_has_students_interval():
    differences = [0.1, 0.2, 0.15, 0.07, 0.23, 0.15, 0.12, 0.18, 0.09, 0.21]
    student = ttest_1samp(differences, 0)
    assert contrast(differences).interval() == pytest.approx(tuple(student.confidence_interval()))
    assert contrast(differences).p == pytest.approx(student.pvalue)


def test_a_clean_sweep_separates_on_six_instances_and_not_on_five():
    assert [max(compared([np.ones(size), np.zeros(size)]).ranks.values()) for size in (5, 6)] == [1, 2]


def test_in_a_chain_the_worst_ranks_well_below_the_best_and_a_player_with_few_instances_changes_nothing():
    rng = np.random.default_rng(0)
    for _ in range(20):
        chain = [KINDS["smooth"](rng, mean, 100) for mean in np.linspace(0.7, 0.3, 9)]
        ranks = compared(chain).ranks
        assert ranks[0] == 1 and ranks[8] >= 5
        with_newcomer = compared([*chain, KINDS["smooth"](rng, 0.2, 20)]).ranks
        assert [with_newcomer[name] for name in range(9)] == [ranks[name] for name in range(9)]


def test_the_further_episodes_that_it_asks_for_separate_four_times_in_five():
    rng = np.random.default_rng(0)
    seen = rng.normal(0, 0.2, 20)
    seen = (seen - seen.mean()) / seen.std(ddof=1) * 0.2 + 0.05
    more = contrast(seen).more_needed(0.04)
    longer = [[rng.normal(0.05, 0.2, 20 + more), np.zeros(20 + more)] for _ in range(1000)]
    assert share_split(longer) == pytest.approx(0.8, abs=0.04)
    assert contrast([0.1, -0.1] * 5).more_needed(0.04) is None


def test_over_several_games_equals_seldom_differ():
    rng = np.random.default_rng(0)
    games = list(zip(KINDS.values(), (100, 10, 20, 15), strict=True))
    tests = [contrast(*(draw(rng, 0.5, size) - draw(rng, 0.5, size) for draw, size in games)) for _ in range(TRIALS)]
    assert 0.02 < np.mean([each.p < 0.04 for each in tests]) <= 0.05


@pytest.mark.parametrize("wins", [0, 1, 7, 20])
def test_for_wins_and_losses_the_interval_is_clopper_and_pearsons(wins):
    assert score_interval(np.arange(20) < wins) == pytest.approx(tuple(binomtest(wins, 20).proportion_ci()))
