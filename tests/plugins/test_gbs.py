from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench_gbs import GAME, bots, metrics
from stock import panel_score, played, table


def measured(episode):
    parts = {metric.name: metric.measure(episode.record()) for metric in metrics.METRICS}
    return {
        (name, kind): top / bottom for name, kinds in parts.items() for kind, (top, bottom) in kinds.items() if bottom
    }


def test_feedback_alternates_and_the_series_is_scored_by_its_rounds():
    episode = played("gbs", [10, 20, 40], [10, 20, 30], [20, 20, 20], targets=[60, 72], max_rounds=2)
    said = [message["content"] for message in episode.messages(0)]
    assert "sum was 70, which is too high." in said[2]
    assert "just right. Your group won that game." in said[4]
    assert "too low by 12." in said[6]
    for seat in range(3):
        episode.submit(seat, "1")
    assert (episode.outcome.ending, episode.outcome.score) == ("some_solved", 0.25)


def test_a_forfeit_loses_one_game_and_the_series_goes_on():
    outcome = played("gbs", [20, 20, 51], ["no"], [20, 20, 20], targets=[70, 60]).outcome
    assert ([game.ending for game in outcome.games], outcome.score) == (["forfeit", "solved"], 0.5)


@pytest.mark.slow
@given(st.integers(0, 40), st.integers(0, 40))
def test_a_seat_is_sent_nothing_of_how_the_others_split_their_part(one, other):
    first, second = (played("gbs", [5, part, 40 - part]).pending[0] for part in (one, other))
    assert (first.messages, first.view) == (second.messages, second.view)


def test_neither_the_target_nor_a_hidden_sum_is_sent():
    first = played("gbs", [5, 10, 10], targets=[60], show_sum=False).pending[0]
    second = played("gbs", [5, 30, 30], targets=[90], show_sum=False).pending[0]
    assert (first.messages, first.view) == (second.messages, second.view)


def test_cot_asks_for_reasoning_first():
    assert "step by step" in played("gbs", prompt="cot").pending[0].messages[0]["content"]


def test_the_metrics_of_a_scripted_series():
    turns = [[20, 20], [25, 20], [30, 30], [30, 40], [30, 30], [30, 30]]
    found = measured(played("gbs", *turns, group_size=2, targets=[60] * 3, feedback="numerical"))
    assert {name: value for (name, _), value in found.items()} == pytest.approx(
        {
            "solve_rate": 1,
            "rounds": 2,
            "learning_slope": -1,
            "reaction_slope": (-20 * 5 - 15 * 15 - 10 * 10) / (20**2 + 15**2 + 10**2),
            "switch_rate": 4 / 6,
            "spread": (2.5 + 5) / 6,
            "team_forfeit_rate": 0,
        }
    )


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("sharing", [True, False])
def test_the_reaction_slope_is_minus_one_for_sharing_and_minus_n_for_correcting_alone(size, sharing):
    def scripted(view, rng):
        if not view.rounds:
            return str(72 // size + 1)
        last = view.rounds[-1]
        return str(last.number - last.sign * last.size // (size if sharing else 1))

    registry = coopbench.Registry(replace(GAME, name="scripted", bots={"it": scripted}, references={}))
    settings = {"group_size": size, "targets": [72], "feedback": "numerical", "max_rounds": 3}
    run = coopbench.run("scripted", partners="self", episodes=1, settings=settings, registry=registry)
    found = coopbench.leaderboard(run, registry=registry).boards[0].players[0].metrics
    assert found["reaction_slope"] == found["reaction_slope.numerical"] == (-1 if sharing else -size)


def test_the_analysis_compares_sizes_of_group_and_kinds_of_feedback():
    runs = [
        coopbench.run(
            "gbs", players=["bot/anchor-a", "bot/overreact"], partners="self", episodes=2, settings={"group_size": size}
        )
        for size in (2, 3, 5, 10)
    ]
    results = coopbench.leaderboard(*runs, analyses=True)
    assert len(results.boards) == 4
    small = table(results, "Small groups, numerical feedback")
    assert small["bot/anchor-a"][0] == 4
    assert small["bot/overreact"][4] < -1.5 < small["bot/anchor-a"][4]
    assert table(results, "Large groups, directional feedback")["bot/anchor-a"][0] == 2
    assert len(table(results, "Probability of staying")["bot/anchor-a"]) == 6


@pytest.mark.slow
def test_no_constant_or_fixed_share_does_well_with_the_panel():
    cheats = [lambda view, rng, number=number: str(number) for number in (0, 15, 25, 35)]
    cheats += [partial(bots.adjust, lambda size, rng, share=share: share) for share in (-0.2, 0.1, 0.2, 1 / 3, 0.6, 1)]
    assert max(panel_score("gbs", bot, 240) for bot in cheats) <= 0.5


def test_adapting_and_being_told_are_worth_what_the_docs_say():
    routine, adaptive, informed = (panel_score("gbs", name, 300) for name in ("routine", "adaptive", "informed"))
    assert (adaptive - routine >= 0.12, informed - routine >= 0.15) == (True, True)


@pytest.mark.parametrize("size", [2, 3, 5, 8, 17, 30])
def test_among_still_partners_the_lowest_and_highest_targets_are_within_reach(size):
    for target in 51, 100:
        (episode,) = coopbench.deal("gbs", settings={"group_size": size, "targets": [target]})
        while not episode.done:
            mine, *others = episode.pending
            numbers = [int(bots.still(request.view, None)) for request in others]
            for seat, number in enumerate([max(0, min(50, target - sum(numbers))), *numbers], mine.seat):
                episode.submit(seat, str(number))
        assert episode.outcome.score >= 0.9
