"""The tables and files of the suites beside `standard`: cross-play, Hanabi's usual table, and Every Eval Ever."""

import json
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import Agent, UsageError
from coopbench.report import plots
from stock import standing, toy

GAMES = coopbench.Registry().games


def coded(request):
    game, bot = ("duet", "anchor-a") if hasattr(request.view, "board") else ("hanabi", "anchor-d")
    return GAMES[game].bots[bot](request.view, Random(request.seed))


def stand_ins():
    """Three that share their conventions, and one with a convention in Hanabi that only it knows."""
    return [*(f"bot/anchor-a,name={name}" for name in "abc"), Agent(coded, name="coded", version=1)]


@pytest.mark.slow
def test_crossplay_shows_a_private_code_as_its_gap_in_every_format():
    run = coopbench.run(suite="crossplay", players=stand_ins(), episodes=12)
    hanabi, duet = coopbench.leaderboard(run).boards
    coded = standing(hanabi, "coded")
    assert 0 < coded.gap_interval[0] < coded.gap < coded.gap_interval[1]
    assert coded.gap > 2 * max(standing(hanabi, name).gap for name in "abc")
    assert all(each.gap_interval[0] < 0 < each.gap_interval[1] for each in duet.players)
    (matrix,) = plots.cross_play(hanabi).figures[""]["data"]
    place = matrix["y"].index("coded")
    assert matrix["z"][place][place] == coded.self_play == max(matrix["z"][place])
    for format in "table", "latex":
        lines = coopbench.render(run, format=format, brief=True, width=120).splitlines()
        row = next(line for line in lines if line.startswith(f"{place + 1}. coded"))
        assert all(f"{score:.2f}" in row for score in (*matrix["z"][place], coded.gap))
    assert coopbench.render(run, format="html").count("<h4>Cross-play</h4>") == 2


@pytest.mark.slow
def test_hanabis_usual_table_has_cards_out_of_25_for_each_number_of_players():
    run = coopbench.run(suite="hanabi-self-play", players=["bot/anchor-a", "bot/random"], episodes=6)
    boards = coopbench.leaderboard(run).boards
    assert [board.terms.settings["players"] for board in boards] == [2, 3, 4, 5]
    cells = [f"{25 * each.score:.1f} ({25 * each.interval[0]:.1f}" for each in (board.players[0] for board in boards)]
    for format in "table", "md", "latex":
        lines = coopbench.render(run, format=format, brief=True, width=120).splitlines()
        assert any(all(cell in line for cell in cells) for line in lines)
    assert "hanabi with itself, by players" in coopbench.render(run, format="html")


def test_every_eval_ever_gets_a_file_for_each_model_with_its_final_scores_and_nothing_private(server, cli):
    named = server.player("../../lab/final", "name=/home/me/final")
    run = coopbench.run("concierge", suite="quick", players=[named, "bot/random"], seed=8113275604519, out="out")
    coopbench.run("gbs", players=named, partners="self", episodes=1, out="out")
    for _ in range(2):
        cli("export", "out", "--format", "eee", "-o", "results")
    (path,) = Path("results").glob("data/coopbench/*/final/*.json")
    text = path.read_text()
    assert not any(secret in text for secret in ("/home/me", "8113275604519", "127.0.0.1"))
    (own,) = (each for each in coopbench.leaderboard(run, game="concierge").boards[0].players if each.kind == "model")
    results = {
        each["metric_config"]["metric_id"]: each["score_details"] for each in json.loads(text)["evaluation_results"]
    }
    assert {name: each["score"] for name, each in results.items()} == {
        "coopbench.score": own.score,
        "coopbench.adaptation": own.adaptation,
    }
    assert results["coopbench.score"]["uncertainty"]["confidence_interval"]["upper"] == own.interval[1]


def test_a_stopped_run_gives_every_eval_ever_nothing(server):
    player = server.player(options="price_in=0,price_out=1000,max_tokens=10")
    run = coopbench.run("concierge", players=player, max_cost=1, concurrency=1)
    assert coopbench.leaderboard(run).boards[0].players[0].rank == 1
    with pytest.raises(UsageError, match="nothing to export"):
        list(coopbench.export(run, format="eee"))


def test_the_cost_that_kaggles_proxy_gives_is_read():
    cost = {"input_tokens_cost_nanodollars": 2_000_000, "output_tokens_cost_nanodollars": 500_000}
    body = {
        "choices": [{"finish_reason": "stop", "message": {"content": "A"}}],
        "usage": {"prompt_tokens": 9, "cost": cost},
    }
    assert coopbench.read_completion(body).usage.cost == 0.0025


def test_bots_that_are_also_the_partner_pool_get_no_table_of_cross_play():
    bots = {"anchor-a": lambda *_: "100", "anchor-b": lambda *_: "20"}
    registry = coopbench.Registry(toy(bots=toy().bots | bots))
    run = coopbench.run("toy", players=["bot/anchor-a", "bot/anchor-b"], episodes=6, registry=registry)
    assert "Cross-play" not in coopbench.render(run, registry=registry)
