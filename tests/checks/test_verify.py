import json
import shutil
from pathlib import Path

import pytest

import coopbench
from coopbench.frozen import digest
from stock import edit_record, toy


@pytest.fixture
def copy(bots_run):
    return shutil.copytree(bots_run, Path("copy"))


def forge_reply(record):
    record["events"][1]["reply"] = next(w for w in record["instance"]["board"] if w not in record["outcome"]["guesses"])
    record["checksum"] = digest([(move["seat"], move["reply"], move["reasoning"]) for move in record["events"]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: record["events"][0].update(reply=record["events"][0]["reply"].upper()), "a reply was changed"),
        (forge_reply, "its replies"),
        (lambda record: record.update(ending="forfeit"), "its ending is forfeit"),
        (lambda record: record.update(score=0.123), "its score is 0.123"),
        (lambda record: record["events"][0].update(prompt="Cheat."), "another prompt"),
        (lambda record: record["events"][0].update(status="unreadable"), "the recorded events"),
        (lambda record: record["instance"]["targets"].reverse(), "not the one that the seed deals"),
        (lambda record: record["outcome"].update(clamped=True), "the recorded outcome"),
        (lambda record: record["outcome"].update(hits=3), "the game's schema"),
        (lambda record: record["players"].reverse(), "do not belong together"),
        (lambda record: record.update(imported=True), "marked as imported"),
        (lambda record: record.pop("schema_version"), "the episode schema"),
    ],
)
def test_an_edited_record_is_named(copy, change, cause):
    episode = edit_record(copy, 0, change)
    (problem,) = coopbench.verify(copy).problems
    assert f"line 1: episode {episode}" in problem
    assert cause in problem


def test_missing_and_duplicated_episodes_make_the_command_fail(copy, cli):
    assert "42 episodes replayed, 0 problems" in cli("verify", copy).stdout
    first, second, *rest = (copy / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    (copy / "episodes.jsonl").write_bytes(b"".join([second, second, *rest]))
    said = cli("verify", copy, status=1).stdout
    assert f"episode {json.loads(first)['id']} is planned, but missing" in said
    assert f"episode {json.loads(second)['id']}: it is a duplicate of line 1" in said


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit_record(copy, 2, lambda record: record.update(schema_version=99, novelty=1))
    with pytest.raises(coopbench.UsageError, match="line 3 is in format 99, from a newer coopbench; upgrade"):
        coopbench.leaderboard(copy)


def test_a_folder_refuses_a_game_whose_bot_has_been_edited():
    def run(number):
        game = toy(bots=toy().bots | {"anchor-a": lambda view, rng: number})
        return coopbench.run("toy", episodes=2, registry=coopbench.Registry(game), out="out")

    assert run("10").complete and run("10").complete
    with pytest.raises(coopbench.UsageError, match="bot/anchor-a now makes another move"):
        run("20")


def test_a_stopped_run_verifies_until_an_episode_is_deleted_from_it(server, cli):
    player = server.player(options="price_in=1000,price_out=1000,max_tokens=10")
    flags = "run", "codenames", "wordsync", "-p", player, "--max-cost", 1, "--out", "out"
    assert "would pay for about" in cli(*flags, "--dry-run").stdout
    stopped = cli(*flags, status=1)
    assert "with a higher --max-cost" in stopped.stderr and stopped.stdout.count("To finish, run") == 1
    assert "--max-cost 1.0 --out out" in stopped.stdout, "pasting the command must not lift the limit"
    assert "planned episodes are not finished" in cli("verify", "out").stdout
    episodes = Path("out/episodes.jsonl")
    episodes.write_text("".join(episodes.read_text().splitlines(keepends=True)[1:]))
    assert "Some were deleted or lost" in cli("verify", "out", status=1).stdout
