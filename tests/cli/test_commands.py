import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest


def test_a_bare_run_plays_every_game_among_the_bots(cli):
    done = cli("run", "--episodes", 6)
    for game in "assign", "codenames", "concierge", "duet", "gbs", "hanabi", "wordsync":
        assert f"{game} with its partner pool" in done.stdout
    (folder,) = Path("runs").iterdir()
    assert f"Saved in {folder}" in done.stderr
    assert cli("run", "--episodes", 6).stdout == done.stdout


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "coopbench", "run", "codenames", "--episodes", "5"]
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    assert b"30/30" in shown


def test_list_shows_settings_with_their_defaults_and_every_kind_of_part(cli):
    listed = cli("list").stdout
    for expected in (
        "board_size=15",
        "validator=dictionary",
        "bot/anchor-b",
        "litellm",
        "codenames: accuracy",
        "wiktionary",
    ):
        assert expected in listed


@pytest.mark.parametrize("command", ["--help", "list"])
def test_quick_commands_import_nothing_heavy(cli, command):
    imports = cli(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "pydantic" in modules
    assert not modules & {"litellm", "torch", "scipy", "numpy", "aiohttp", "ray", "jsonschema", "jsonschema_rs"}


def test_dry_run_prints_the_players_and_the_most_calls(cli, server):
    printed = cli("run", "codenames", "-p", server.player(), "--dry-run").stdout
    assert "\nlocal/m " in printed
    assert "8 teams, 400 episodes, at most 800 model calls" in printed


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "chess"],
        ["run", "--set", "oops"],
        ["run", "--suite", "none.toml"],
        ["leaderboard", "."],
        ["verify", "none"],
        ["show", "."],
        ["import", "csv", "x", "--out", "y"],
        ["serve", "gbs", "--seat", "human"],
        ["new-game", "../x"],
        ["check", "chess"],
    ],
    ids=" ".join,
)
def test_bad_input_exits_with_2_and_a_message(cli, arguments):
    done = cli(*arguments, status=2)
    assert (done.stdout, "Error: " in done.stderr) == ("", True)


@pytest.mark.parametrize(
    "option",
    [
        "api_key=sk-SECRET",
        "sk-SECRET",
        "api_key_env=sk-SECRET",
        "base_url=http://me:sk-SECRET@127.0.0.1",
        "extra.accessToken=sk-SECRET",
        "extra.headers.X-Custom=Bearer sk-SECRET",
        "extra.headers.Authorization=sk-SECRET",
        'extra.headers={"x-api-key":"sk-SECRET"}',
    ],
)
def test_a_key_typed_into_a_player_is_refused_and_not_repeated(cli, option):
    assert "sk-" not in cli("run", "-p", f"local/m,base_url=http://127.0.0.1:1,{option}", status=2).stderr


def test_output_goes_to_a_file_but_never_over_a_run(cli, bots_run):
    cli("leaderboard", bots_run, "-o", "board.json")
    assert len(json.loads(Path("board.json").read_text())["boards"]) == 3
    assert (
        "part of a run"
        in cli("export", bots_run, "--format", "chat", "-o", bots_run / "episodes.jsonl", status=2).stderr
    )
