import json
import shutil
from pathlib import Path

import pytest

import coopbench
from coopbench.frozen import digest
from stock import edit_record


@pytest.fixture
def copy(bots_run):
    return shutil.copytree(bots_run, Path("copy"))


def forge_reply(record):
    record["events"][1]["reply"] = next(w for w in record["instance"]["board"] if w not in record["outcome"]["guesses"])
    record["checksum"] = digest([(move["seat"], move["reply"], move["reasoning"]) for move in record["events"]])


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
