"""What is said of a player follows from its own play and from the paired differences, and from nothing else."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path
from random import Random
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import Agent, Registry, UsageError
from coopbench.report.summaries import answers, profiles
from servers import completion, error
from stock import DRAWING, standing

GAMES = Registry(replace(DRAWING, category="adapting"), replace(DRAWING, name="other", category="word"))


def naming(name, number, noise=0):
    """The partners name 10 to 40, or 60 to 90, so numbers far from 50 score less."""

    def reply(request):
        return str(min(100, max(0, number + Random(request.seed).randint(-noise, noise))))

    return Agent(reply, name=name, version=1)


def run(players, episodes, games=("toy", "other"), **arguments):
    return coopbench.run(games, players=players, episodes=episodes, registry=GAMES, **{"out": "out"} | arguments)


def first_screen(*folders):
    header = re.search("<header>(.*)</header>", coopbench.render(*folders, format="html", registry=GAMES), re.DOTALL)
    return unescape(re.sub("<[^>]*>", "", header[1]))


def own_facts(results, name):
    (profile,) = (each for each in profiles(results) if each.name == name)
    rows = {board.game: standing(board, name).model_dump(exclude={"rank", "worst_rank"}) for board in results.boards}
    return profile.summary, [(part.board.game, part.text) for part in profile.parts], rows


def check_ranks_and_sentences(table):
    shown = {each.players[:: 1 if each.difference > 0 else -1] for each in table.differences if each.separated}
    ranked = [player for player in table.players if player.rank]
    for player in ranked:
        assert player.rank == 1 + sum(worse == player.name for _, worse in shown)
        assert player.worst_rank == len(ranked) - sum(better == player.name for better, _ in shown)
    assert all(each.interval[0] * each.interval[1] > 0 for each in table.differences if each.separated)
    leaders = [player.name for player in ranked if player.worst_rank == 1]
    assert next(answers(table)).short == (leaders[0] if leaders else "No clear leader")


ENTRANT = st.tuples(st.sampled_from([0, 25, 50, 100]), st.sampled_from([0, 40]), st.sampled_from([3, 8, 60]))


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(ENTRANT, min_size=2, max_size=4))
def test_no_rank_or_sentence_contradicts_the_differences_or_depends_on_order_or_company(entrants):
    folders = [Path(mkdtemp(dir=".")) for _ in entrants]
    for place, (number, noise, episodes) in enumerate(entrants):
        games = ("toy", "other")[:: -1 if place % 2 else 1]
        run(naming(f"p{place}", number, noise), episodes, games, out=folders[place])
    results, backwards, alone = (
        coopbench.leaderboard(*each, registry=GAMES) for each in (folders, folders[::-1], folders[:1])
    )
    for table in *results.boards, *results.overall:
        check_ranks_and_sentences(table)
    assert backwards.overall == results.overall
    for board in results.boards:
        (same,) = (each for each in backwards.boards if each.game == board.game)
        assert (same.players, same.differences, same.notes) == (board.players, board.differences, board.notes)
    assert own_facts(alone, "p0") == own_facts(results, "p0") == own_facts(backwards, "p0")


def test_over_baseline_is_the_paired_difference_from_the_routine_and_stays_when_that_joins():
    run([naming("same", 50), naming("far", 0)], 60)
    before = coopbench.leaderboard("out", registry=GAMES)
    run("bot/routine", 80)
    after = coopbench.leaderboard("out", registry=GAMES)
    for board in after.boards:
        same, far = standing(board, "same"), standing(board, "far")
        (paired,) = (each for each in board.differences if each.players == ("bot/routine", "far"))
        assert same.over_baseline == 0 and same.over_baseline_interval[0] < 0 < same.over_baseline_interval[1]
        assert far.over_baseline == pytest.approx(-paired.difference) and far.over_baseline_interval[1] < 0
    assert own_facts(before, "far") == own_facts(after, "far")


def test_overall_has_a_part_for_each_category_and_no_format_claims_adapting():
    results = coopbench.leaderboard(run(naming("far", 0), 12), registry=GAMES)
    (overall,), (toy, other) = results.overall, (board.players[0] for board in results.boards)
    assert overall.parts == {"adapting": ("toy",), "word": ("other",)}
    parts = [(part.score, part.over_baseline) for part in overall.players[0].parts.values()]
    assert parts == [(each.score, each.over_baseline) for each in (toy, other)]
    for format in "table", "latex", "html":
        said = " ".join(coopbench.render("out", format=format, registry=GAMES).split())
        assert "Adapting games: toy. Word games: other." in said and "shows adapting" not in said


def test_a_profile_sets_a_players_marks_beside_the_baselines_and_blames_nothing():
    hanabi = Registry().games["hanabi"]

    def stumbling(request):
        is_first_try = len(request.messages) == 1
        if is_first_try and Random(request.seed).random() < 0.2:
            return "Let me think."
        return hanabi.bots["routine"](request.view, Random(request.seed))

    results = coopbench.leaderboard(coopbench.run("hanabi", players=Agent(stumbling, version=1), episodes=3))
    (profile,), (player,) = profiles(results), results.boards[0].players
    assert player.over_baseline == 0 and player.marks["format"] > 0
    assert f"format {player.marks['format']:.1%} (baseline 0.0%)" in profile.parts[0].text
    assert "form" not in profile.summary.replace("informed", "")


def test_a_cost_covers_the_episodes_of_the_score(server):
    server.respond = lambda request: completion("50")
    player = server.player(options="price_in=1000,price_out=10000")
    (before,) = coopbench.leaderboard(run(player, 8, "toy"), registry=GAMES).boards[0].players
    run(player, 8, "toy", partners=["panel", "self"])
    run(player, 8, "toy", partners="panel/low")
    after = coopbench.leaderboard("out", registry=GAMES).boards[0].players[0]
    assert (before.episodes, before.cost, before.other_cost) == (8, pytest.approx(8 * 0.2), 0)
    assert (after.episodes, after.score, after.cost) == (8, before.score, pytest.approx(before.cost))
    assert after.cost + after.other_cost == pytest.approx(0.2 * len(server.requests))


def test_a_stopped_run_says_so_on_the_first_screen_and_passes_no_gate(server):
    server.respond = lambda request: error(401, "no") if len(server.requests) > 20 else completion("50")
    run(naming("old", 0), 60, "toy")
    run(server.player(), 60, "toy", concurrency=1)
    assert "Is the run complete?No40 of 120 planned episodes are unfinished." in first_screen("out")
    found = coopbench.compare("out", new="local/m", old="old", margin=0.5, registry=GAMES)
    assert found.overall.interval[0] > -0.5 and (found.verdict, found.more_episodes) == ("undecided", None)
    assert "local/m has no rank in toy" in found.notes[0]


def test_the_gates_advice_decides_it_and_nobody_passes_by_skipping_a_game():
    def compared(new="new", old="old", **arguments):
        return coopbench.compare("out", new=new, old=old, margin=0.05, registry=GAMES, **arguments)

    run(naming("old", 50), 8)
    run(naming("new", 50), 8, "toy")
    first = compared(game="toy")
    assert (first.verdict, first.notes) == ("undecided", ())
    run([naming("old", 50), naming("new", 50)], 8 + first.more_episodes, "toy")
    assert compared(game="toy").verdict == "no worse"
    skipping, with_more = compared(), compared(new="old", old="new")
    assert skipping.verdict == "undecided" and "new is on no board of other with old" in skipping.notes[0]
    assert skipping.overall is None and list(skipping.games) == ["toy"]
    assert (with_more.verdict, with_more.notes) == ("no worse", ("other is left out, since new is on no board of it.",))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"margin": 2}, "a margin is a difference of scores"),
        ({"margin": float("nan")}, "a margin is a difference of scores"),
        ({"new": "old"}, "name two players"),
        ({"new": "nwe"}, "nwe"),
        ({}, "share no board"),
    ],
)
def test_the_gate_refuses_what_it_cannot_compare(changes, message):
    run(naming("old", 50), 2, "toy")
    run(naming("new", 50), 2, "other")
    with pytest.raises(UsageError, match=message):
        coopbench.compare("out", registry=GAMES, **{"new": "new", "old": "old", "margin": 0.05} | changes)


def test_compare_exits_with_0_1_or_3(cli):
    coopbench.run("gbs", players=["bot/adaptive", "bot/random"], episodes=20, settings={"games": 2}, out="out")

    def said(new, old, margin, status):
        return cli("compare", "out", "--new", new, "--old", old, "--margin", margin, status=status).stdout

    assert "Pass: " in said("bot/adaptive", "bot/random", 0.02, 0)
    assert "Fail: " in said("bot/random", "bot/adaptive", 0.02, 1)
    gap = coopbench.leaderboard("out").boards[0].differences[0].difference
    assert "raise each game's --episodes by about" in " ".join(
        said("bot/random", "bot/adaptive", gap + 0.03, 3).split()
    )


def filtered(server, refused, episodes=30):
    """A model that names 50, and whose provider refuses some instances."""
    lucks = [str(each.pending[0].view.luck) for each in coopbench.deal("toy", episodes, registry=GAMES, split="test")]

    def respond(request):
        is_refused = any(lucks[index] in str(request["messages"]) for index in refused)
        return completion("50", "content_filter" if is_refused else "stop")

    server.respond = respond
    return server.player()


def test_a_refused_episode_is_listed_and_bounded_and_leaves_a_rank_and_a_submission(server):
    Path("suite.toml").write_text('games = ["toy"]\nepisodes = 30\n')
    coopbench.run(suite="suite.toml", players=filtered(server, []), registry=GAMES, out="whole")
    coopbench.run(suite="suite.toml", players=filtered(server, [29]), registry=GAMES, out="out")
    whole, board = (coopbench.leaderboard(each, registry=GAMES).boards[0] for each in ("whole", "out"))
    (truth,), (player,) = whole.players, board.players
    (episode,) = player.refused
    assert player.rank == 1 and not board.partial and episode in board.notes[0]
    assert player.score < truth.score <= player.score + 1 / 30
    assert player.over_baseline < 0 < player.over_baseline_interval[1] and player.interval[1] > truth.score
    found = coopbench.verify(coopbench.pack("out", "packed"), suite="suite.toml", registry=GAMES)
    assert (found.problems, found.refused) == ([], [episode])


@pytest.mark.parametrize(("refused", "episodes"), [([3, 5, 8, 13], 30), ([1], 2)])
def test_too_many_refusals_leave_no_rank_and_no_submission(server, refused, episodes):
    run(filtered(server, refused), episodes, "toy")
    assert coopbench.leaderboard("out", registry=GAMES).boards[0].players[0].rank is None
    assert coopbench.verify("out", registry=GAMES).unfinished == len(refused)


def test_play_with_itself_buys_a_player_no_further_refusals(server):
    coopbench.run("toy", players=filtered(server, []), partners="self", episodes=30, registry=GAMES, out="out")
    run(filtered(server, [3, 5, 8, 13]), 30, "toy")
    (board,) = (each for each in coopbench.leaderboard("out", registry=GAMES).boards if each.panel)
    assert board.players[0].rank is None
    assert coopbench.verify("out", registry=GAMES).unfinished == 4


def test_nobody_is_shown_worse_for_its_providers_refusals_alone(server):
    run([filtered(server, range(5, 200, 10), 200), naming("same", 50), naming("far", 0)], 200, "toy")
    (board,) = coopbench.leaderboard("out", registry=GAMES).boards
    assert {each.name: each.rank for each in board.players} == {"same": 1, "far": 2, "local/m": None}
    assert "its place depends on the episodes that its provider refused" in " ".join(board.notes)
    assert coopbench.compare("out", new="local/m", old="same", margin=0.01, registry=GAMES).verdict == "undecided"


def test_one_player_without_a_rank_in_one_game_does_not_take_overall_off_the_first_screen():
    run([naming("good", 50), naming("poor", 0)], 12)
    has_form = True
    mute = Agent(lambda request: "50" if has_form else "I pass", name="mute", version=1)
    run(mute, 12, "toy")
    has_form = False
    run(mute, 12, "other")
    assert coopbench.leaderboard("out", registry=GAMES).overall[0].players[-1].rank is None
    assert "Overall with" in first_screen("out")
