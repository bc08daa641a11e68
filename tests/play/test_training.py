import subprocess
import sys
from random import Random

import numpy as np
import pytest

import coopbench
from coopbench import UsageError
from stock import GAMES, LONG_GAMES, ROOT, standing

REGISTRY = coopbench.Registry()


def finished(game, episodes=2, bot="random", **arguments):
    dealt = list(coopbench.deal(game, episodes, registry=REGISTRY, **arguments))
    for episode in dealt:
        while not episode.done:
            request = episode.pending[0]
            assert not episode.players[request.seat].startswith("bot/")
            episode.submit(request.seat, REGISTRY.games[game].bots[bot](request.view, Random(request.seed)))
    return dealt


def test_no_seed_of_a_run_deals_a_training_instance():
    def boards(**arguments):
        dealt = [coopbench.deal("codenames", 20, seed=seed, registry=REGISTRY, **arguments) for seed in range(-5, 20)]
        return {episode.pending[0].view.board for episodes in dealt for episode in episodes}

    train = boards(split="train")
    assert len(train) == 500 and train == boards(split="train") and not train & boards()
    with pytest.raises(UsageError, match="did you mean 'train'"):
        coopbench.deal("codenames", split="training")


@pytest.mark.parametrize("game", GAMES + LONG_GAMES)
def test_episodes_stepped_with_the_panel_verify_and_score_as_in_a_run(game):
    saved = coopbench.save(finished(game, partners="panel"), "saved")
    assert saved.complete and coopbench.verify(saved).ok
    run = coopbench.run(game, players="bot/random", episodes=2, out="run")
    (board,) = coopbench.leaderboard(saved, run).boards
    policy, bot = standing(board, "policy"), standing(board, "bot/random")
    assert (policy.rank, policy.score, policy.planned) == (1, bot.score, bot.planned)


def test_training_episodes_verify_but_never_share_a_board_with_a_run():
    arguments = {"partners": "bot/anchor-a", "role": "guesser"}
    saved = coopbench.save(finished("codenames", [3, 7], split="train", **arguments), "saved")
    assert coopbench.verify(saved).ok and [record.index for record in coopbench.load(saved)] == [3, 7]
    run = coopbench.run("codenames", players="bot/random", episodes=2, out="run", **arguments)
    train, test = coopbench.leaderboard(saved, run).boards
    assert (len(train.players), len(test.players)) == (1, 1)
    assert "codenames (split train)" in coopbench.render(saved) and "no evaluation" in train.notes[0]
    with pytest.raises(UsageError, match="split is train"):
        coopbench.save(finished("codenames", split="train"), "run")


def test_saving_adds_to_a_folder_keeps_what_is_unfinished_and_refuses_a_second_try():
    done, (begun,) = finished("codenames"), coopbench.deal("codenames", [2])
    assert not coopbench.save([*done, begun], "out").complete
    assert coopbench.leaderboard("out").boards[0].partial
    assert coopbench.save(finished("codenames", 3), "out").complete and coopbench.verify("out").ok
    before = list(coopbench.load("out"))
    with pytest.raises(UsageError, match="played instance 0 twice"):
        coopbench.save(finished("codenames", 4, bot="expert"), "out")
    assert list(coopbench.load("out")) == before and coopbench.verify("out").ok


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"partners": "openai/gpt-4o"}, "cannot be a partner"),
        ({"partners": "panel", "role": "spy"}, "spymaster"),
        ({"partners": "panel", "player": "panel/minilm"}, "two players are named"),
    ],
)
def test_bad_partners_are_refused(arguments, message):
    with pytest.raises(UsageError, match=message):
        coopbench.deal("codenames", **arguments)


def test_the_grpo_example_trains_and_ranks_before_and_after():
    command = [sys.executable, ROOT / "examples/grpo.py", "--steps", "1", "--episodes", "1"]
    subprocess.run(command, check=True, capture_output=True)
    (board,) = coopbench.leaderboard("grpo/run").boards
    assert {player.name for player in board.players if player.rank} == {"before", "after", "bot/random"}


def test_numpy_indices_and_edited_messages_leave_the_records_sound():
    episodes = list(coopbench.deal("gbs", np.arange(2), settings={"games": 1}))
    for episode in episodes:
        while not episode.done:
            request = episode.pending[0]
            request.messages[-1]["content"] += " Think."
            episode.submit(request.seat, "25")
    assert coopbench.verify(coopbench.save(episodes, "out")).ok
