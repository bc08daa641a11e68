from pathlib import Path

import pytest

import coopbench
from coopbench import Analysis, Metric, Outcome, Registry, Table, UsageError
from servers import completion, error
from stock import percent, toy


def halved(draw):
    return Outcome(ending="named", score=(yield from percent(draw)).score / 2)


ONE = toy(episodes=3, bots={"random": lambda view, rng: "80"})
TWO = toy(version=2, episodes=4, play=halved, bots={**ONE.bots, "anchor-a": lambda view, rng: "60"})
BEFORE, AFTER = Registry(ONE), Registry(TWO, ONE)


def versions(folder):
    return [record.terms.version for record in coopbench.load(folder)]


def test_either_version_runs_and_verifies_and_a_bare_name_is_the_newest():
    runs = [coopbench.run(name, players="bot/random", registry=AFTER) for name in ("toy", "toy@1", "toy@2")]
    assert [versions(run) for run in runs] == [[2] * 8, [1] * 3, [2] * 8]
    assert coopbench.verify(*runs, registry=AFTER).ok
    assert [game.version for game in AFTER.games if game.name == "toy"] == [2]


def test_two_versions_never_share_a_board():
    run = coopbench.run(["toy@1", "toy@2"], players="bot/random", partners="self", registry=AFTER)
    old, new = coopbench.leaderboard(run).boards
    assert (old.players[0].score, new.players[0].score) == (0.8, 0.4)
    assert "version is 2, not 1" in new.notes[0]


@pytest.mark.parametrize("out", [None, "out"])
def test_an_old_folder_goes_on_in_its_version_with_its_panel_and_defaults(server, caplog, out):
    server.respond = lambda request: completion("50") if len(server.requests) < 3 else error(401, "no")
    begun = coopbench.run("toy", players=server.player(), concurrency=1, registry=BEFORE, out=out)
    assert not begun.complete
    server.requests.clear()
    server.respond = lambda request: completion("50")
    run = coopbench.run("toy", players=server.player(), registry=AFTER, out=out)
    assert (run.folder, run.complete, versions(run), len(server.requests)) == (begun.folder, True, [1] * 6, 1)
    assert "goes on with toy@1; for the newer toy@2" in caplog.text


def test_without_out_a_newcomer_gets_the_newest_version_and_each_command_keeps_its_folder(server):
    server.respond = lambda request: completion("50")

    def folder(*models, registry=AFTER):
        return coopbench.run("toy", players=[server.player(model) for model in models], registry=registry).folder

    old, new = folder("a", registry=BEFORE), folder("b")
    assert (set(versions(old)), set(versions(new))) == ({1}, {2})
    assert (folder("a"), folder("b"), folder("a", "c")) == (old, new, old)


def test_a_version_that_is_missing_or_not_the_folders_is_refused():
    coopbench.run("toy", registry=BEFORE, out="out")
    with pytest.raises(UsageError, match="toy@3 is not installed; its package has only toy@1, toy@2"):
        coopbench.run("toy@3", registry=AFTER)
    with pytest.raises(UsageError, match="version is 2, not 1"):
        coopbench.run("toy@2", registry=AFTER, out="out")
    with pytest.raises(UsageError, match="the folder holds toy@1, which is not installed"):
        coopbench.run("toy", registry=Registry(TWO), out="out")
    assert "toy@1 is not installed" in coopbench.verify("out", registry=Registry(TWO)).problems[0]


def test_a_metric_or_an_analysis_can_be_for_one_version():
    registry = Registry(
        ONE,
        TWO,
        Metric("all", lambda record: 1, game="toy"),
        Metric("own", lambda record: 1, game="toy@1"),
        Metric("own", lambda record: 2, game="toy@2"),
        Analysis(name="new", game="toy@2", analyse=lambda *_: [Table(title="", columns=("a",), rows=())]),
    )
    results = coopbench.leaderboard(
        coopbench.run(["toy@1", "toy@2"], registry=registry), analyses=True, registry=registry
    )
    assert [board.players[0].metrics for board in results.boards] == [{"all": 1, "own": 1}, {"all": 1, "own": 2}]
    assert [(found.game, found.protocols) for found in results.analyses] == [("toy", (results.boards[1].protocol,))]


def test_a_package_lists_its_versions_and_no_other_can_add_one(cli, install):
    source = "import coopbench, stock\ncoopbench_games = coopbench.hookimpl(lambda: [stock.toy(version=n) for n in {}])"
    install("owner", source.format((1, 2)))
    Path("site/stock.py").write_text((Path(__file__).parents[1] / "stock.py").read_text())
    listed = cli("list").stdout
    assert "Name the score. Version 2;" in listed
    assert "toy@1" in listed
    assert "version 1," in cli("run", "toy@1").stdout
    install("stranger", source.format((3,)))
    assert "is claimed by" in cli("run", "toy", status=2).stderr


def test_an_old_folder_that_cannot_be_read_is_not_paid_for_again(server):
    server.respond = lambda request: completion("50")
    old = coopbench.run("toy", players=server.player(), registry=BEFORE).folder
    (old / "run.json").write_text("<<<<<<< HEAD")
    with pytest.raises(UsageError, match=r"run\.json is damaged.*may be this command's folder"):
        coopbench.run("toy", players=server.player(), registry=AFTER)
    assert len(server.requests) == 3


def test_a_game_that_changed_without_a_new_version_does_not_add_to_its_old_scores():
    def halved(draw):
        outcome = yield from toy().play(draw)
        return outcome.model_copy(update={"score": outcome.score / 2})

    coopbench.run("toy", episodes=2, registry=coopbench.Registry(toy()), out="out")
    with pytest.raises(coopbench.UsageError, match="toy has changed since"):
        coopbench.run("toy", episodes=3, registry=coopbench.Registry(toy(play=halved)), out="out")
    assert len(list(coopbench.load("out"))) == 2
