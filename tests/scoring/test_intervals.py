"""The simulations whose figures docs/ranking.md gives. Run with -s to print them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_1samp

from coopbench.scoring.comparisons import Comparisons, Contrast, paired
from coopbench.scoring.intervals import overall_interval, score_interval

TRIALS = 1000
SIZES = [6, 13, 25, 100]
KINDS = {
    "won or lost": lambda rng, mean, size: rng.binomial(1, mean, size),
    "halves": lambda rng, mean, size: rng.binomial(2, mean, size) / 2,
    "smooth": lambda rng, mean, size: rng.beta(4 * mean, 4 * (1 - mean), size),
    "steady but for forfeits": lambda rng, mean, size: rng.binomial(1, max(0.9, mean), size) * mean / max(0.9, mean),
}
MEANS = [0.01, 0.05, 0.15, 0.5, 0.85, 0.95, 0.99]


def contrast(*games):
    """Each game is two players' scores."""
    return Contrast(tuple(paired(one - other, one.mean(), other.mean()) for one, other in games))


def compared(scores, names=None):
    """Players are numbered unless named, and any two share the instances that the one with fewer has."""

    def between(one, other):
        shared = min(len(scores[one]), len(scores[other]))
        return contrast((scores[one][:shared], scores[other][:shared])).games[0]

    order = sorted(names or range(len(scores)), key=lambda name: -scores[name].mean())
    return Comparisons(order, order, [between])


def share_split(boards):
    return np.mean([max(compared(scores).ranks.values()) > 1 for scores in boards])


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("instances", SIZES)
def test_intervals_cover_the_true_difference(instances):
    rng, coverage = np.random.default_rng(0), {}
    for kind, draw in KINDS.items():
        for one, other in [(0.01, 0.01), (0.15, 0.01), (0.5, 0.5), (0.85, 0.5), (0.99, 0.85), (0.95, 0.05)]:
            pairs = zip(draw(rng, one, (TRIALS, instances)), draw(rng, other, (TRIALS, instances)), strict=True)
            low, high = np.array([contrast(pair).interval() for pair in pairs]).T
            coverage[kind, one, other] = np.mean((low <= one - other) & (one - other <= high))
    worst, mean = min(coverage.values()), np.mean(list(coverage.values()))
    print(f"differences, {instances} instances: mean {mean:.1%}, worst {worst:.1%}")
    assert worst >= 0.9 and mean >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("instances", SIZES)
@pytest.mark.parametrize(("players", "boards"), [(2, 2000), (12, 100)])
def test_equal_players_seldom_differ_in_rank(players, boards, instances):
    rng = np.random.default_rng(0)
    cases = [(draw, mean) for draw in KINDS.values() for mean in (0.1, 0.5)]
    shares = [share_split(draw(rng, mean, (boards, players, instances))) for draw, mean in cases]
    print(f"{players} equal players, {instances} instances: worst {max(shares):.1%}")
    assert max(shares) <= 0.05


@pytest.mark.parametrize("instances", SIZES)
def test_a_player_whose_forfeits_have_not_been_seen_is_seldom_shown_better_than_a_steady_one(instances):
    rng, shares = np.random.default_rng(0), []
    for noise in 0, 0.02, 0.1:
        erratic = rng.normal(0.8, noise, (TRIALS, instances)) * rng.binomial(1, 0.9, (TRIALS, instances))
        boards = np.stack([erratic, rng.normal(0.75, noise, (TRIALS, instances))], axis=1)
        shares.append(np.mean([compared(scores).ranks[1] > 1 for scores in boards]))
    print(f"the worse is shown better, {instances} instances: worst {max(shares):.1%}")
    assert max(shares) <= 0.05


@pytest.mark.parametrize("players", [2, 12])
def test_a_steady_gap_is_separated_on_25_instances(players):
    rng = np.random.default_rng(0)
    boards = rng.uniform(0.3, 0.7, (200, 1, 25)) + rng.normal(0, 0.04, (200, players, 25))
    boards[:, 0] += 0.15
    found = np.mean([compared(scores).ranks[1] > 1 for scores in boards])
    print(f"a steady gap among {players} players: {found:.1%}")
    assert found > (0.99 if players == 2 else 0.9)


def test_a_difference_has_students_interval_with_one_more_instance_against_it():
    differences = np.array([0.1, 0.2, 0.15, 0.07, 0.23, 0.15, 0.12, 0.18, 0.09, 0.21])
    found = contrast((0.6 + differences, np.full(10, 0.6)))
    failed, won = ttest_1samp([*differences, -0.6], 0), ttest_1samp([*differences, 0.75], 0)
    assert found.interval() == pytest.approx((failed.confidence_interval().low, won.confidence_interval().high))
    assert found.chance == pytest.approx(failed.pvalue)


def test_a_clean_sweep_separates_on_six_instances_and_not_on_five():
    assert [max(compared([np.ones(size), np.zeros(size)]).ranks.values()) for size in (5, 6)] == [1, 2]


@given(st.lists(st.tuples(st.floats(0.1, 0.9), st.sampled_from(list(KINDS)), st.integers(6, 80)), min_size=2))
def test_a_range_of_places_is_all_that_the_paired_differences_leave(players):
    rng = np.random.default_rng(0)
    scores = {str(place): KINDS[kind](rng, mean, size) for place, (mean, kind, size) in enumerate(players[:8])}
    found = compared(scores, names=scores)
    shown = [each.players[:: 1 if each.difference > 0 else -1] for each in found.differences() if each.separated]
    for name, rank in found.ranks.items():
        assert rank == 1 + sum(worse == name for _, worse in shown)
        assert rank <= found.worst_ranks[name] == len(found.ranks) - sum(better == name for better, _ in shown)


def test_in_a_chain_the_worst_ranks_well_below_the_best():
    rng = np.random.default_rng(0)
    for _ in range(20):
        ranks = compared([KINDS["smooth"](rng, mean, 100) for mean in np.linspace(0.7, 0.3, 9)]).ranks
        assert ranks[0] == 1 and ranks[8] >= 5


def test_the_further_episodes_that_it_asks_for_separate_four_times_in_five():
    rng = np.random.default_rng(0)
    seen = rng.normal(0, 0.2, 20)
    seen = (seen - seen.mean()) / seen.std(ddof=1) * 0.2 + 0.05
    more = contrast((0.5 + seen, np.full(20, 0.5))).more_needed(0.05)
    longer = [[rng.normal(0.55, 0.2, 20 + more), np.full(20 + more, 0.5)] for _ in range(1000)]
    assert share_split(longer) == pytest.approx(0.8, abs=0.04)
    assert contrast((np.array([0.6, 0.4] * 5), np.full(10, 0.5))).more_needed(0.05) is None


def test_over_several_games_equals_seldom_differ_and_the_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    games = list(zip(KINDS.values(), (100, 10, 20, 15), strict=True))
    trials = [[draw(rng, 0.5, (2, size)) for draw, size in games] for _ in range(TRIALS)]
    assert 0.005 < np.mean([contrast(*trial).chance < 0.05 for trial in trials]) <= 0.05
    low, high = np.array([overall_interval([one for one, _ in trial]) for trial in trials]).T
    assert 0.95 <= np.mean((low <= 0.5) & (high >= 0.5)) < 0.995


@pytest.mark.parametrize("wins", [0, 1, 7, 20])
def test_for_wins_and_losses_the_interval_is_clopper_and_pearsons(wins):
    assert score_interval(np.arange(20) < wins) == pytest.approx(tuple(binomtest(wins, 20).proportion_ci()))


@pytest.mark.slow
@pytest.mark.parametrize("instances", SIZES)
def test_a_player_that_is_worse_by_the_margin_seldom_passes_the_gate(instances):
    rng, shares = np.random.default_rng(0), []
    for draw in KINDS.values():
        for old, margin in (0.5, 0.05), (0.9, 0.1), (0.7, 0.3):
            pairs = zip(draw(rng, old - margin, (TRIALS, instances)), draw(rng, old, (TRIALS, instances)), strict=True)
            shares.append(np.mean([contrast(pair).verdict(margin) == "no worse" for pair in pairs]))
    print(f"passed though worse by the margin, {instances} instances: worst {max(shares):.1%}")
    assert 0 < max(shares) <= 0.05


@pytest.mark.parametrize(("difference", "verdict"), [(0, "no worse"), (0.03, "no worse"), (-0.1, "worse")])
def test_the_gates_advice_on_instances_is_right_within_a_quarter(difference, verdict):
    rng = np.random.default_rng(0)
    seen = rng.normal(0, 1, 20)
    seen = contrast((0.5 + difference + (seen - seen.mean()) / seen.std(ddof=1) * 0.2, np.full(20, 0.5)))
    assert seen.verdict(0.05) == "undecided"
    advised = 20 + seen.shifted(0.05).more_needed(0.05)

    def decided(size):
        runs = rng.normal(0.5 + difference, 0.2, (400, round(size)))
        return np.mean([contrast((run, np.full_like(run, 0.5))).verdict(0.05) == verdict for run in runs])

    assert decided(0.75 * advised) < 0.8 < decided(1.25 * advised)
