"""The folders that each release stored, and what was shown of them."""

import csv
import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from stock import ROOT, toy

DATA = ROOT / "tests/data"
FOLDERS = sorted(file.parent.relative_to(DATA).as_posix() for file in DATA.glob("**/run.json"))
EXPECTED = {
    f"{file.parent.name}/{name}": said
    for file in DATA.glob("*/expected.json")
    for name, said in json.loads(file.read_text()).items()
}
PLUGIN = coopbench.Registry(toy(bots=toy().bots | {"anchor-a": lambda *_: "100", "anchor-b": lambda *_: "20"}))


def shown(folder):
    return json.loads(gzip.decompress((DATA / "shown" / f"{folder.replace('/', '-')}.json.gz").read_bytes()))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def command(folder, server):
    return shlex.split(EXPECTED[folder]["command"].replace("URL", f"{server.url}/v1"))


def stored_figures(results):
    """All but the references and the ranks, which rest on more than the records."""
    boards = [
        (
            board["protocol"],
            board["panel"],
            board["teams"],
            {each["name"]: each["metrics"] for each in board["players"]},
        )
        for board in results["boards"]
        if not board["terms"].get("control")
    ]
    overall = [
        (table["panel"], player["name"], player["score"], player["games"])
        for table in results["overall"]
        for player in table["players"]
        if player["kind"] == "model"
    ]
    return boards, overall


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_shows_the_scores_metrics_and_conversations_that_it_did_and_is_not_rewritten(folder):
    shutil.copytree(DATA / folder, "old")
    before = shown(folder)
    results = json.loads(coopbench.render("old", format="json", registry=PLUGIN))
    assert stored_figures(results) == stored_figures(before["leaderboard"])
    for format in before.keys() - {"leaderboard", "csv"}:
        assert "".join(coopbench.export("old", format=format)) == before[format]
    rows = csv.DictReader(coopbench.export("old", format="csv"))
    assert list(rows) == list(csv.DictReader(before["csv"].splitlines()))
    records, page = list(coopbench.load("old")), coopbench.render("old", format="html")
    assert all(record.id in page for record in records)
    for record in records[:3]:
        assert f"Score: {record.score:.3f}" in "".join(coopbench.show("old", record.id))
    assert contents("old") == contents(DATA / folder)


@pytest.mark.parametrize("folder", sorted(EXPECTED.keys() - {"release-1/parcel"}))
def test_a_folder_verifies_as_it_did_and_a_retired_version_is_checked_without_a_replay(folder):
    verified, expected = coopbench.verify(DATA / folder), EXPECTED[folder]
    checked = verified.replayed + verified.imported + verified.retired.total()
    assert checked == expected["replayed"] + expected["imported"]
    assert (verified.problems, verified.unfinished) == ([], expected["missing"])
    assert all(re.search("coopbench at commit (66d2c93|b64309d) can replay it", why) for why in verified.retired)


def test_a_retired_version_says_what_it_never_stored_and_an_edit_to_it_is_seen(cli):
    shutil.copytree(DATA / "release-1/finished", "old")
    assert "66d2c93 can replay it" in cli("verify", "old").stdout
    assert "There are no references" in coopbench.render("old", format="html")
    assert "did not store how they were read" in "".join(coopbench.show("old", "1"))
    path = Path("old/episodes.jsonl")
    path.write_text(path.read_text().replace('"score":0.0', '"score":1.0', 1))
    assert "is not that of its outcome" in coopbench.verify("old").problems[0]


def test_an_old_folder_whose_game_is_installed_keeps_its_references():
    (board,) = coopbench.leaderboard(DATA / "release-2/plugin", registry=PLUGIN).boards
    (before,) = shown("release-2/plugin")["leaderboard"]["boards"]
    assert [each.name for each in board.references] == [each["name"] for each in before["references"]] != []


@pytest.mark.parametrize("folder", ["release-1/killed", "release-1/stopped", "release-2/stopped"])
def test_a_stopped_run_of_a_retired_version_is_left_alone_for_the_release_that_can_finish_it(folder, server, cli):
    copy = shutil.copytree(DATA / folder, Path("old"))
    assert "commit 66d2c93 can go on with it" in cli(*command(folder, server), "--out", "old", status=2).stderr
    assert (server.requests, contents(copy)) == ([], contents(DATA / folder))


@pytest.mark.parametrize(
    "go_on",
    [
        lambda: coopbench.run("gbs@1"),
        lambda: coopbench.run("toy", out="old", registry=coopbench.Registry(toy())),
        lambda: coopbench.run(out="old", dry_run=True),
        lambda: coopbench.run(recorded="old"),
        lambda: coopbench.play_game("gbs", "panel", out="old"),
        lambda: coopbench.serve("gbs", port=0, out="old"),
        lambda: coopbench.save(list(coopbench.deal("gbs", split="test")), "old"),
        lambda: coopbench.import_episodes("cultural-codes", DATA / "release-1/sources/turns", "old"),
    ],
)
def test_no_command_goes_on_in_a_retired_version(go_on):
    shutil.copytree(DATA / "release-1/imported", "old")
    with pytest.raises(UsageError, match="retired; coopbench at commit 66d2c93"):
        go_on()
    assert contents("old") == contents(DATA / "release-1/imported")


def test_the_presumed_cost_of_a_lost_call_in_format_2_is_still_reported():
    folder = shutil.copytree(DATA / "release-2/finished", Path("copy"))
    record = next(each for each in coopbench.load(folder) if each.team[0].kind == "model")
    schema = json.loads((ROOT / "schemas/waste.v2.json").read_text())
    usage = dict.fromkeys(schema["$defs"]["Usage"]["required"])
    lost = {"episode": record.id, "player": record.players[0], "reason": "lost", "usage": usage, "presumed": 0.25}
    (folder / "waste.jsonl").write_text(json.dumps({"schema_version": 2, **lost}) + "\n")
    assert any("from $0.0000 to $0.2500 in 1 calls" in note for note in coopbench.leaderboard(folder).notes)
