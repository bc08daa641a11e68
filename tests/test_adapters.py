import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from inspect_ai.log import read_eval_log
from pettingzoo.test import api_test, seed_test

import coopbench
from coopbench.pettingzoo import env
from servers import completion, counted, error, legal_move
from stock import GAMES, LONG_GAMES, toy

REGISTRY = coopbench.Registry()


@pytest.mark.filterwarnings("ignore:.*probably should be gymnasium")
@pytest.mark.parametrize("partners", ["self", "panel"])
@pytest.mark.parametrize("game", [*GAMES, *LONG_GAMES, "assign", "concierge"])
def test_pettingzoos_own_tests_pass_with_random_text_and_with_legal_moves(game, partners, monkeypatch):
    def made(legal):
        table = env(game, partners=partners, registry=REGISTRY)

        def move(mask=None):
            request = table.episode.pending[0]
            return REGISTRY.games[game].bots["random"](request.view, Random(request.seed))

        for agent in table.possible_agents if legal else ():
            monkeypatch.setattr(table.action_space(agent), "sample", move)
        return table

    for legal in False, True:
        api_test(made(legal))
        seed_test(lambda legal=legal: made(legal))


def test_a_strangers_game_is_an_environment_whose_reward_is_the_score_and_whose_episodes_can_be_saved():
    table = env(toy())
    table.reset(seed=3)
    prompt, _, _, _, info = table.last()
    assert (table.agent_selection, info["messages"]) == ("namer_0", [{"role": "user", "content": prompt}])
    assert table.observe("watcher_1") == ""
    table.step("40")
    rewards = {}
    for agent in table.agent_iter():
        rewards[agent] = table.last()[1]
        table.step(None)
    assert rewards == {"namer_0": 0.4, "watcher_1": 0.4}
    (record,) = coopbench.load(coopbench.save([table.episode], "out"))
    assert (record.terms.split, record.terms.seed) == ("train", 3)
    table.reset()
    assert table.last()[0] != prompt


def inspect(server, *flags):
    command = [Path(sys.executable).with_name("inspect"), "eval", "coopbench/play", "-T", "out=inspected", *flags]
    variables = {"LAB_API_KEY": "none", "LAB_BASE_URL": f"{server.url}/v1", "XDG_DATA_HOME": str(Path.cwd())}
    command += ["--model", "openai-api/lab/m", "--display", "plain"]
    subprocess.run(command, check=True, env=os.environ | variables, capture_output=True)
    (log,) = Path("logs").glob("*.eval")
    return read_eval_log(log)


@pytest.mark.parametrize("game", ["codenames", "hanabi"])
def test_inspect_gives_the_scores_of_a_run_and_leaves_a_folder(server, game):
    log = inspect(server, "-T", f"game={game}", "-T", "episodes=3")
    run = coopbench.run(game, players=server.player(), episodes=3)
    (board,) = coopbench.leaderboard("inspected", run).boards
    inspected, ran = sorted(board.players, key=lambda player: player.name, reverse=True)
    assert (inspected.name, inspected.partners, inspected.input_tokens) == (
        "openai-api/lab/m",
        ran.partners,
        ran.input_tokens,
    )
    assert log.results.scores[0].metrics["mean"].value == pytest.approx(ran.score) and ran.score > 0
    assert coopbench.verify("inspected").ok


def test_under_inspect_a_providers_fault_is_no_score(server):
    server.respond = lambda request: completion(
        legal_move(request), "content_filter" if len(server.requests) == 2 else "stop"
    )
    log = inspect(server, "-T", "episodes=3", "--no-fail-on-error")
    assert (log.results.completed_samples, log.results.total_samples) == (5, 6)
    (board,) = coopbench.leaderboard("inspected").boards
    (player,) = board.players
    assert (player.finished, player.planned) == (5, 6)
    assert board.partial or player.rank is None  # the latter if the fault fell on the first instance


@pytest.mark.parametrize(("flags", "finished"), [((), 1), (("--max-tokens", "5"), 2)])
def test_under_inspect_an_empty_reply_is_asked_again_and_only_the_users_limit_costs_a_try(server, flags, finished):
    def respond(request):
        if len(server.requests) == 1:
            return counted(completion(""), written=0)
        if len(server.requests) == 3:
            return counted(completion("I think", "length"), written=5)
        return completion(legal_move(request))

    server.respond = respond
    log = inspect(server, "-T", "episodes=1", "--max-samples", "1", *flags)
    assert (log.status, log.results.completed_samples, log.results.total_samples) == ("success", finished, 2)
    cuts = [move for record in coopbench.load("inspected") for move in record.moves if move.status == "cut_off"]
    assert len(cuts) == finished - 1


def test_a_pettingzoo_environment_can_be_pickled_in_mid_game():
    table = env("gbs", partners="panel")
    table.reset(seed=2)
    table.step("20")
    twin = pickle.loads(pickle.dumps(table))
    for each in table, twin:
        each.step("30")
    assert twin.last()[0] == table.last()[0] and "You chose 30" in twin.last()[0]
    for each in table, twin:
        each.reset()
    assert twin.episode.id == table.episode.id


def test_inspects_command_run_again_adds_further_tries_and_a_refused_temperature_is_left_out(server):
    refusal = error(400, "temperature must be between 0 and 1")
    server.respond = lambda request: refusal if request.get("temperature", 0) > 1 else server.answer(request)
    for _ in range(2):
        shutil.rmtree("logs", ignore_errors=True)
        assert inspect(server, "-T", "game=wordsync", "-T", "episodes=2").results.completed_samples == 2
    records = list(coopbench.load("inspected"))
    assert sorted((record.index, record.rollout) for record in records) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert {move.usage.temperature for record in records for move in record.moves if move.usage} == {None}
