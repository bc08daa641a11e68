"""The lines and marks of each game."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import Illegal, Unreadable, answer_choices, answer_number, answer_option
from coopbench.engine.episode import script_of
from coopbench_hanabi import rules as hanabi
from coopbench_hanabi.presentation import story
from coopbench_hanabi.table import DECK, MOVES, Card
from stock import GAMES, LONG_GAMES, played, table

INSTALLED = coopbench.Registry().games


def told(episode):
    return [(move.line, move.mark) for move in episode.record().moves]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*GAMES, *LONG_GAMES, "assign", "concierge"])
@settings(max_examples=25)
@given(seed=st.integers(0, 1000), garbage=st.sampled_from([0, 0.1, 0.5]))
def test_every_move_that_is_played_has_a_line_and_a_table_however_the_game_goes(name, seed, garbage):
    (episode,), rng = coopbench.deal(name, seed=seed, split="test"), Random(seed)
    while not episode.done:
        request = episode.pending[0]
        bot = INSTALLED[name].bots[rng.choice(["random", "anchor-a"])]
        episode.submit(request.seat, "?" if rng.random() < garbage else bot(request.view, rng))
    lines, moves = script_of(episode).lines(episode.outcome), episode.record().moves
    assert [move.line for move in moves if move.line] == [line.text for line in lines]
    assert script_of(episode).tables(episode.outcome).keys() == {line.turn for line in lines}
    assert all((move.mark == "format") == (move.reply == "?") for move in moves)


@pytest.mark.parametrize(
    ("read", "unreadable", "forbidden"),
    [
        (lambda reply: answer_number(reply, 0, 50), ["no idea, sorry", "Answer: 2 or 3"], ["51", "Answer: -1"]),
        (lambda reply: answer_option(reply, ["play 1", "play 2"]), ["no idea", ""], ["discard 1", "Answer: pass"]),
        (lambda reply: answer_choices(reply, ["sun", "sea"], 2), ["Answer: sun or sea", "Hm."], ["Answer: sun, sky"]),
    ],
)
def test_the_readers_tell_no_move_from_one_that_is_not_allowed(read, unreadable, forbidden):
    for reply in unreadable + forbidden:
        with pytest.raises(Illegal) as refusal:
            read(reply)
        assert isinstance(refusal.value, Unreadable) == (reply in unreadable)


HANDS = [Card("blue", rank) for rank in (1, 5, 3, 3, 4)] + [Card("white", rank) for rank in (2, 2, 4, 4, 5)]


@pytest.mark.parametrize(
    ("moves", "marks"),
    [
        (["hint P2 white", "play 5"], ["unclear", "misread"]),
        (["hint P2 4", "play 3"], [None, "blunder"]),
        (["play 1"], ["blunder"]),
        (["hint P2 2", "hint P1 blue", "play 1"], [None, None, None]),
        (["hint P2 5", "discard 5"], [None, "blunder"]),
        (["hint P2 2", "discard 5"], [None, None]),
        (["hint P2 white", "hint P1 1", "play 1", "play 5"], ["unclear", None, None, "misread"]),
    ],
)
def test_hanabis_marks_go_by_what_the_seat_could_see(moves, marks):
    rest = list(DECK)
    for card in HANDS:
        rest.remove(card)
    deal = hanabi.Deal(deck=(*HANDS, *rest), first=0, settings=hanabi.Settings())
    assert [line.mark for line in story(deal, [coopbench.Step(0, None, MOVES[each]) for each in moves], None)] == marks


def test_the_convention_gap_is_nothing_for_literal_play_and_large_for_signals():
    run = coopbench.run("hanabi", players=["bot/anchor-a", "bot/anchor-b"], partners="self", episodes=6)
    gaps = table(coopbench.leaderboard(run, analyses=True), "The convention gap")
    assert abs(gaps["bot/anchor-a"][-1]) < 0.03 and gaps["bot/anchor-b"][-1] > 0.15


def test_in_duet_a_miss_marks_both_seats_and_later_guesses_are_shown_as_not_turned_over():
    episode = played("duet")
    giver = episode.pending[0]
    agent, later, *_ = giver.view.own("agent")
    assassin = giver.view.own("assassin")[0]
    episode.submit(giver.seat, "something 2")
    episode.submit(1 - giver.seat, f"{agent}, {assassin}, {later}")
    assert told(episode) == [
        ("gave the clue “something”, for 2", "unclear"),
        (f"found {agent}, then hit {assassin}, an assassin, and lost the game (not turned over: {later})", "misread"),
    ]


def test_in_codenames_giving_up_points_is_a_blunder_and_a_lost_board_is_listed_as_lost():
    view = played("codenames").pending[0].view
    others = [word for word in view.board if word not in view.targets]
    assert [mark for _, mark in told(played("codenames", ["thing 1"], [view.targets[0]]))] == ["blunder", None]
    assert [mark for _, mark in told(played("codenames", ["thing 2"], [view.targets[0]]))] == [None, "blunder"]
    lost = played("codenames", ["thing 2"], [", ".join(others[:2])])
    assert [mark for _, mark in told(lost)] == ["unclear", "misread"]
    assert "guessed (lost)" in list(coopbench.show(coopbench.save([lost], "out").folder))[1]


def test_in_word_sync_a_repeat_is_a_blunder():
    episode = played("wordsync", ["sun", "moon"], ["sky", "Sun"], opening="free")
    assert told(episode)[-2:] == [("said “sky”", None), ("said “sun”, which had been said before", "blunder")]


def test_in_gbs_a_seat_misreads_when_it_has_seen_its_partners_move_and_the_sum_gets_no_nearer():
    turns = [[20, 20], [30, 30], [20, 20], [25, 25]]
    episode = played("gbs", *turns, group_size=2, targets=[50 + 1], feedback="numerical", max_rounds=4)
    assert [mark for _, mark in told(episode)] == [None] * 4 + ["misread"] * 2 + [None] * 2
    assert told(episode)[-1][0] == "chose 25. In game 1, round 4, the sum was 50: too low by 1, and the rounds ran out"
