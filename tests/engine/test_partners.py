"""Drawn partners: who meets whom, and what is kept from the player and from training."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench import Habits, Population, Registry, UsageError
from coopbench.engine.dealer import Dealer, drawn_habits
from coopbench.pettingzoo import env
from stock import DRAWING, GAMES, LONG_GAMES, edit_record, standing, toy

INSTALLED = Registry().games
TOY = Registry(DRAWING)


def partners(name, count, seed=0, split="test"):
    game = INSTALLED[name]
    dealer, kinds = Dealer.typed(game, {}, seed, split), list(game.population.kinds)
    return [drawn_habits(dealer, index, kinds[index % len(kinds)]) for index in range(count)]


@cache
def on_the_test(name):
    return {each for seed in range(5) for each in partners(name, 400, seed)}


@pytest.mark.parametrize("name", [*GAMES, *LONG_GAMES, "assign", "concierge"])
@given(seed=st.integers(0, 2**64))
def test_no_train_partner_has_a_test_partners_habits_whatever_the_seeds(name, seed):
    assert (on_the_test(name) | set(partners(name, 24, seed))).isdisjoint(partners(name, 24, seed, "train"))


@pytest.mark.parametrize("name", GAMES + LONG_GAMES)
def test_200_instances_have_at_least_50_partners_and_another_seed_has_others(name):
    assert len(set(partners(name, 200))) >= 50
    assert partners(name, 12) != partners(name, 12, seed=1)


def test_every_player_meets_the_same_partner_on_an_instance_and_the_kinds_take_turns():
    run = coopbench.run("gbs", players=["bot/anchor-a", "bot/random"], episodes=12)
    met = {(record.index, record.partner.model_dump_json()) for record in coopbench.load(run)}
    assert sorted(index for index, _ in met) == list(range(12))
    assert set(Counter(record.partner.kind for record in coopbench.load(run)).values()) == {4}
    (board,) = coopbench.leaderboard(run).boards
    assert [list(player.partners) for player in board.players] == [list(board.kinds)] * 2


@pytest.mark.parametrize("name", GAMES + LONG_GAMES)
def test_what_a_player_is_given_first_is_the_same_whoever_its_partner_is(name):
    firsts = []
    for kind in INSTALLED[name].panel:
        role = "spymaster" if name == "codenames" else None
        episodes = coopbench.deal(name, 10, partners=kind, role=role, split="test")
        requests = [episode.pending[0] for episode in episodes if not getattr(episode.pending[0].view, "begun", None)]
        requests = [request for request in requests if not getattr(request.view, "turns", None)]
        firsts.append([(request.messages, request.view, request.seed) for request in requests])
    assert firsts[0] and all(each == firsts[0] for each in firsts)


def test_pettingzoo_shows_an_agent_nothing_of_its_partners_kind():
    table = env("gbs", partners="panel")
    table.reset(seed=0)
    assert "panel/" not in repr([table.last(), table.agents, table.infos])


def test_the_references_are_the_floor_the_games_own_and_a_bot_that_is_told_the_habits():
    (board,) = coopbench.leaderboard(coopbench.run("toy", episodes=40, registry=TOY), registry=TOY).boards
    assert [each.name for each in board.references] == ["bot/informed", "bot/routine", "bot/random"]
    assert (board.best_reference, board.floor) == (1, board.references[-1].score)
    assert [player.name for player in board.players] == ["bot/anchor-a"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"players": "panel/low"}, "goes with --with"),
        ({"seats": ["bot/random", "panel/low"]}, "goes with --with"),
        ({"players": "bot/informed", "partners": "bot/anchor-a"}, "plays only --with panel"),
        ({"partners": "panel/lo"}, "panel/low"),
    ],
)
def test_a_kind_is_only_a_partner_and_the_informed_bot_needs_one(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        coopbench.run("toy", registry=TOY, **arguments)


def test_one_kind_alone_plays_every_instance_on_a_board_of_its_own():
    for who in "panel", "panel/low":
        coopbench.run("toy", partners=who, episodes=6, registry=TOY, out="out")
    panel, alone = coopbench.leaderboard("out", registry=TOY).boards
    assert (panel.panel, panel.players[0].finished, alone.panel, alone.players[0].finished) == (True, 6, False, 6)
    assert coopbench.verify("out", registry=TOY).ok


def test_a_plugin_with_only_anchors_has_them_take_the_instances_in_turn_and_each_meets_them_all():
    bots = {"anchor-a": lambda view, rng: "100", "anchor-b": lambda view, rng: "0", "random": lambda view, rng: "50"}
    registry = Registry(toy(bots=bots))
    run = coopbench.run("toy", role="watcher", episodes=4, registry=registry)
    assert {(each.index, each.players[0]) for each in coopbench.load(run)} == {
        (index, f"bot/anchor-{'ab'[index % 2]}") for index in range(4)
    }
    (board,) = coopbench.leaderboard(run, registry=registry).boards
    assert (standing(board, "bot/anchor-a").score, standing(board, "bot/anchor-b").score, board.floor) == (0.5,) * 3


def test_an_edit_to_a_records_partner_is_seen():
    run = coopbench.run("toy", episodes=2, registry=TOY)
    edited = edit_record(run.folder, 0, lambda record: record["partner"]["habits"].update(number=101))
    assert edited in coopbench.verify(run, registry=TOY).problems[0]


def test_a_kind_whose_habits_are_all_in_the_other_split_is_named():
    class Only(Habits):
        pass

    population = Population(kinds={"same": "never varies"}, draw=lambda *_: Only(), partner=lambda *_: "1")
    game = replace(DRAWING, population=population)
    with pytest.raises(UsageError, match="give that kind more varied habits"):
        for split in "test", "train":
            next(coopbench.deal(game, partners="panel", split=split))


def test_a_board_names_the_edition_only_while_it_has_its_very_instances():
    def suites(**arguments):
        coopbench.run("gbs", players="bot/random", out="out", **arguments)
        return [board.suite for board in coopbench.leaderboard("out").boards]

    assert suites(suite="quick") == ["quick, edition 3"]
    assert suites(episodes=7) == [None]
    assert suites(suite="standard") == ["standard, edition 3"]
    assert "(standard, edition 3)" in coopbench.render("out")


def test_a_whole_suite_keeps_its_overall_table_beside_another_game():
    suite = coopbench.run(suite="quick", players="bot/random", out="suite")
    other = coopbench.run("toy", players="bot/random", registry=TOY, out="other")
    own, every = coopbench.leaderboard(suite, other).overall
    assert (own, len(every.protocols), every.suite) == (coopbench.leaderboard(suite).overall[0], 7, None)
