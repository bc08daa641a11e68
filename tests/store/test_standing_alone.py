"""A folder is read without its games."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import coopbench
from coopbench import Registry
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


@pytest.mark.slow
def test_without_its_plugins_a_folder_reads_the_same(folder, monkeypatch):
    monkeypatch.setattr("coopbench.scoring.references.MARKED_INSTANCES", 0)  # the baseline's marks need its game
    installed = readings(folder, Registry())
    monkeypatch.setattr("coopbench.registry.entry_points", lambda group: [])
    assert not list(Registry().games)
    assert readings(folder, Registry()) == installed
    results = json.loads(installed[0])
    assert len(results["overall"][0]["protocols"]) == 6 and results["overall"][0]["floor"]
    assert all(each["panel"] and each["references"] and each["players"][0]["metrics"] for each in results["boards"])
    assert "  read as: " in str(installed) and "  refused: " in str(installed)
    assert "targets hit over guesses made" in coopbench.render(folder, format="html")


def reworded(game):
    """With every free part changed, and none of the frozen ones."""

    def story(*played):
        return [replace(line, text=f"{line.text}!", mark="unclear") for line in game.story(*played)]

    metrics = [replace(each, measure=lambda record: 7) for each in game.metrics]
    references = dict.fromkeys(game.references, "is a bot")
    return replace(game, summary=f" {game.summary}", story=story, metrics=metrics, references=references)


def test_new_words_marks_and_metrics_fail_no_submission_and_old_folders_are_read_by_them(folder, monkeypatch):
    installed = Registry()
    for game in installed.games:
        monkeypatch.setattr(game.outcome, "describe", lambda outcome: "It is over.")
    monkeypatch.setattr("coopbench.registry.entry_points", lambda group: [])
    changed = Registry(*map(reworded, installed.games), *installed.validators)
    assert coopbench.verify(folder, suite="quick", registry=changed).problems == []
    for board in coopbench.leaderboard(folder, registry=changed).boards:
        (player,) = board.players
        assert set(player.metrics.values()) == {7} and player.marks["unclear"] > 0.5 and player.marks["blunder"] == 0
    assert "It is over." in "".join(coopbench.show(folder, "1", registry=changed))


def test_folders_that_disagree_on_a_reference_show_none_whatever_their_order():
    for out in "20", "90":
        bots = toy().bots | {"anchor-a": lambda *_: "50", "best": lambda *_, said=out: said}
        registry = Registry(toy(bots=bots, references={"best": "the best"}))
        coopbench.run("toy", players=f"bot/anchor-a,name={out}", role="namer", registry=registry, out=out)
    for folders in ("20", "90"), ("90", "20"):
        (board,) = coopbench.leaderboard(*folders, registry=registry).boards
        assert [each.name for each in board.references] == ["bot/random"]
        assert "the folders disagree on its scores" in board.notes[-1]


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["metrics"].update(accuracy=[9.0, 9.0]),
        lambda record: record.update(result="A triumph."),
        lambda record: record["events"][0].update(read="genius, 2"),
    ],
)
def test_an_edit_to_a_records_words_is_seen_and_under_a_new_seal_it_changes_nothing_shown(folder, edit):
    shutil.copytree(folder, "copy")
    edit_record("copy", 0, edit)
    assert len(coopbench.verify("copy").problems) == 1
    edit_record("copy", 0, lambda record: record.update(seal=seal(next(coopbench.load("copy")))))
    assert coopbench.leaderboard("copy") == coopbench.leaderboard(folder)
    assert list(coopbench.show("copy", "1")) == list(coopbench.show(folder, "1"))


def test_a_submission_cannot_bring_its_own_references(folder):
    path = Path(shutil.copytree(folder, "copy"), "run.json")
    assert coopbench.verify("copy", suite="quick").ok
    manifest = json.loads(path.read_text())
    next(iter(manifest["about"].values()))["references"][-1]["scores"]["0"] = 0.123
    path.write_text(json.dumps(manifest))
    assert "of its references, is not so" in coopbench.verify("copy", suite="quick").problems[0]
    assert coopbench.leaderboard("copy") == coopbench.leaderboard(folder)
