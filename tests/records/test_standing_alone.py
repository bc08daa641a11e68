"""A folder is read without its games."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import coopbench
from coopbench import Metric, Registry
from coopbench.format.record import seal
from servers import ChatServer, completion
from stock import edit_record, toy


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with ChatServer() as server:
        server.respond = lambda request: server.answer(request) if len(server.requests) % 9 else completion("?")
        return coopbench.run(suite="quick", players=server.player(), out=tmp_path_factory.mktemp("quick")).folder


def readings(folder, registry):
    shown = [coopbench.render(folder, format=each, registry=registry) for each in ("json", "table", "latex")]
    shown += [list(coopbench.export(folder, format=each, registry=registry)) for each in ("csv", "chat")]
    for number in range(1, 55, 4):
        shown += [list(coopbench.show(folder, str(number), brief=each, registry=registry)) for each in (False, True)]
    return shown


def test_without_its_plugins_a_folder_reads_the_same(folder, monkeypatch):
    installed = readings(folder, Registry())
    monkeypatch.setattr("coopbench.registry.entry_points", lambda group: [])
    assert not list(Registry().games)
    assert readings(folder, Registry()) == installed
    results = json.loads(installed[0])
    assert len(results["overall"][0]["protocols"]) == 5 and results["overall"][0]["floor"]
    assert all(each["panel"] and each["references"] and each["players"][0]["metrics"] for each in results["boards"])
    assert "  read as: " in str(installed) and "  refused: " in str(installed)
    assert "targets hit over guesses made" in coopbench.render(folder, format="html")


def test_reading_plays_no_game_and_measures_only_new_metrics():
    def broken(*_):
        raise AssertionError("it was called")

    game = toy(
        bots={"random": lambda view, rng: "10", "anchor-a": lambda view, rng: "20", "best": lambda view, rng: "90"}
    )
    game = replace(game, references={"best": "the best"})
    own = Metric("own", lambda record: {"half": record.score / 2}, game="toy")
    run = coopbench.run("toy", players="bot/anchor-a", role="namer", partners=["panel"], registry=Registry(game, own))
    changed = Registry(
        replace(game, play=broken, deal=broken), replace(own, measure=broken), Metric("new", lambda _: 7)
    )
    (board,) = coopbench.leaderboard(run, registry=changed).boards
    assert board.players[0].metrics == pytest.approx({"own": 0.1, "own.half": 0.1, "new": 7})
    assert {each.name: each.score for each in board.references} == pytest.approx({"bot/random": 0.1, "bot/best": 0.9})
    assert "read as: 20" in "".join(coopbench.show(run, "1", registry=changed))


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["metrics"].update(accuracy=[9.0, 9.0]),
        lambda record: record.update(result="A triumph."),
        lambda record: record.update(result=None, metrics={}, seal=None),
        lambda record: record["events"][0].update(read="genius, 2"),
    ],
)
def test_an_edit_to_what_readers_trust_is_seen_even_under_a_new_seal(folder, edit):
    shutil.copytree(folder, "copy")
    edit_record("copy", 0, edit)
    assert len(coopbench.verify("copy").problems) == 1
    edit_record("copy", 0, lambda record: record.update(seal=seal(next(coopbench.load("copy")))))
    assert len(coopbench.verify("copy").problems) == 1


@pytest.mark.parametrize("edit", [lambda references: references[-1]["scores"].update({"0": 0.0}), list.clear])
def test_a_submission_cannot_bring_its_own_references(folder, edit):
    path = Path(shutil.copytree(folder, "copy"), "run.json")
    assert coopbench.verify("copy", suite="quick").ok
    manifest = json.loads(path.read_text())
    edit(next(iter(manifest["about"].values()))["references"])
    path.write_text(json.dumps(manifest))
    assert "of its references, is not so" in coopbench.verify("copy", suite="quick").problems[0]
