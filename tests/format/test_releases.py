"""Folders and a plugin that each release made, whose results are in its expected.json."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import coopbench
import coopbench.testing
import release_1
import release_2
from stock import ROOT, toy

DATA = ROOT / "tests/data/release-1"
EXPECTED = json.loads((DATA / "expected.json").read_text())
RELEASES = {
    number: (folder, json.loads((folder / "expected.json").read_text()))
    for number, folder in {1: DATA, 2: ROOT / "tests/data/release-2"}.items()
}
MODELS = {1: release_1.respond, 2: release_2.respond}


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.syspath_prepend(DATA / "plugin")
    import coopbench_parcel as parcel

    return coopbench.Registry(*parcel.coopbench_games(), *parcel.coopbench_metrics())


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.json*")}


def scores(folder):
    return release_1.team_scores(coopbench.leaderboard(folder))


def command(name, server, release=1):
    return shlex.split(RELEASES[release][1][name]["command"].replace("URL", f"{server.url}/v1"))


@pytest.mark.parametrize(("release", "name"), [(each, name) for each in RELEASES for name in RELEASES[each][1]])
def test_a_folder_loads_verifies_and_scores_as_it_did_and_is_not_rewritten(release, name, registry):
    data, expected = RELEASES[release][0], RELEASES[release][1][name]
    shutil.copytree(data / name, "old")
    verified = coopbench.verify("old", registry=registry)
    assert len(list(coopbench.load("old"))) == expected["replayed"] + expected["imported"]
    assert (verified.replayed, verified.imported) == (expected["replayed"], expected["imported"])
    assert ["is planned, but missing" in problem for problem in verified.problems] == [True] * expected["missing"]
    assert scores("old") == expected["teams"]
    page = coopbench.render("old", format="html")
    assert all(record.id in page for record in coopbench.load("old"))
    assert len(list(coopbench.show("old"))) > 1
    assert contents("old") == contents(data / name)


@pytest.mark.parametrize("out", [[], ["--out", "old"]], ids=["without --out", "with --out"])
@pytest.mark.parametrize(("release", "name"), [(1, "killed"), (1, "stopped"), (2, "stopped")])
def test_the_command_that_made_a_folder_finishes_it_and_pays_for_no_call_twice(
    release, name, out, server, cli, install
):
    data, expected = RELEASES[release][0], RELEASES[release][1][name]
    install("newcomer", "import coopbench, stock\ncoopbench_games = coopbench.hookimpl(lambda: [stock.toy()])")
    shutil.copy(ROOT / "tests/stock.py", "site")
    folder = shutil.copytree(data / name, Path(out[1] if out else expected["folder"]))
    server.respond = MODELS[release]
    for _ in range(2):
        cli(*command(name, server, release), *out)
        assert len(server.requests) == expected["when finished"]["calls"]
    assert scores(folder) == expected["when finished"]["teams"]
    assert coopbench.verify(folder).ok
    assert contents(folder)["episodes.jsonl"].startswith(contents(data / name)["episodes.jsonl"])
    assert list(Path().glob("runs/*")) == ([] if out else [folder])


def test_the_command_that_made_a_finished_folder_adds_nothing(server, cli):
    shutil.copytree(DATA / "finished", "old")
    cli(*command("finished", server), "--out", "old")
    assert not server.requests
    assert scores("old") == EXPECTED["finished"]["teams"]


def test_a_game_can_be_added_by_name_to_a_folder_that_was_begun_without_it():
    shutil.copytree(DATA / "finished", "old")
    coopbench.run("toy", episodes=1, out="old", registry=coopbench.Registry(toy()))
    assert "toy" in {record.game for record in coopbench.load("old")}


def test_importing_the_same_data_again_adds_nothing():
    shutil.copytree(DATA / "imported", "old")
    coopbench.import_episodes("wordsync-csv", DATA / "sources/games.csv", "old")
    coopbench.import_episodes("cultural-codes", DATA / "sources/turns", "old")
    assert contents("old")["episodes.jsonl"] == contents(DATA / "imported")["episodes.jsonl"]
    assert coopbench.run(players="bot/anchor-a", recorded="old").complete


def test_an_outside_game_keeps_its_protocol_its_scores_and_its_golden_transcript(registry):
    run = coopbench.run("parcel", registry=registry)
    assert scores(run) == EXPECTED["parcel"]["teams"]
    assert list(coopbench.load(run)) == list(coopbench.load(DATA / "parcel"))
    assert coopbench.testing.faults("parcel", registry=registry) == []


def test_a_mistyped_player_in_an_old_journal_still_binds_no_later_command(server):
    shutil.copytree(DATA / "stopped", "old")
    stops = [line for line in Path("old/journal.jsonl").read_text().splitlines(True) if '"kind":"stop"' in line]
    Path("old/journal.jsonl").write_text("".join(stops))
    server.respond = release_1.respond
    settings = {"games": 1, "max_rounds": 6}
    coopbench.run("gbs", players=server.player("right"), partners="self", episodes=1, settings=settings, out="old")
    assert [player.name for board in coopbench.leaderboard("old").boards for player in board.players] == ["local/right"]


@pytest.mark.parametrize("line", [1, 2])
def test_an_old_journal_with_a_line_lost_is_refused_before_any_call(server, cli, line):
    shutil.copytree(DATA / "killed", "old")
    finished = {record.id for record in coopbench.load("old")}
    lines = Path("old/journal.jsonl").read_text().splitlines(True)
    lines = [each for each in lines if json.loads(each)["episode"] not in finished]
    Path("old/journal.jsonl").write_text("".join(lines[: line - 1] + lines[line:]))
    before = contents("old")
    assert "journal.jsonl, line " in cli(*command("killed", server), "--out", "old", status=2).stderr
    assert (server.requests, contents("old")) == ([], before)


def test_an_old_journal_with_a_call_doubled_is_refused_where_tokens_were_counted():
    shutil.copytree(DATA / "stopped", "old")
    entries = [json.loads(line) for line in Path("old/journal.jsonl").read_text().splitlines()]
    for number, entry in enumerate(entries):
        if entry["kind"] == "reply":
            entry["reply"]["usage"]["input_tokens"] += number
    Path("old/journal.jsonl").write_text("".join(json.dumps(each) + "\n" for each in [*entries[:3], *entries[2:]]))
    assert "journal.jsonl, line 4 repeats an earlier line" in coopbench.verify("old").problems[0]
