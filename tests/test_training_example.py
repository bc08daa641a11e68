import subprocess
import sys

import coopbench
from stock import ROOT


def test_trl_takes_real_steps_through_the_server_and_the_model_is_ranked_before_and_after():
    sizes = ["--guests", "1", "--steps", "1", "--tries", "2", "--episodes", "1"]
    done = subprocess.run([sys.executable, ROOT / "examples/train.py", *sizes], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "rewards/reward/mean" in done.stdout
    (board,) = coopbench.leaderboard("trained/run").boards
    assert {player.name for player in board.players if player.finished} == {"before", "after"}
