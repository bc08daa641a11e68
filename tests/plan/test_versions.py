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
    assert [versions(run) for run in runs] == [[2] * 8, [1] * 6, [2] * 8]
    assert coopbench.verify(*runs, registry=AFTER).ok
    assert [game.version for game in AFTER.games if game.name == "toy"] == [2]


def test_two_versions_never_share_a_board():
    run = coopbench.run(["toy@1", "toy@2"], players="bot/random", partners="self", registry=AFTER)
    old, new = coopbench.leaderboard(run).boards
    assert (old.players[0].score, new.players[0].score) == (0.8, 0.4)
    assert "version is 2, not 1" in new.notes[0]


def test_a_stopped_run_is_not_begun_again_in_a_newer_version_and_goes_on_when_its_own_is_named(server):
    server.respond = lambda request: completion("50") if len(server.requests) < 3 else error(401, "no")
    begun = coopbench.run("toy", players=server.player(), concurrency=1, registry=BEFORE, out="out")
    server.requests.clear()
    server.respond = lambda request: completion("50")
    with pytest.raises(UsageError, match="ame the game as toy@1"):
        coopbench.run("toy", players=server.player(), registry=AFTER, out="out")
    with pytest.raises(UsageError, match="toy@1, which is retired; an earlier release of this program"):
        coopbench.run("toy", players=server.player(), registry=Registry(TWO), out="out")
    run = coopbench.run("toy@1", players=server.player(), registry=AFTER, out="out")
    assert (run.folder, run.complete, versions(run), len(server.requests)) == (begun.folder, True, [1] * 6, 1)
    assert set(versions(coopbench.run("toy", players=server.player(), registry=AFTER))) == {2}


def test_a_version_that_never_was_is_refused_and_does_not_verify():
    with pytest.raises(UsageError, match="toy@3 is not installed; its package has only toy@1, toy@2"):
        coopbench.run("toy@3", registry=AFTER)
    newer = coopbench.run("toy", registry=Registry(TWO))
    assert "toy@2 is not installed" in coopbench.verify(newer, registry=BEFORE).problems[0]


def test_a_command_makes_one_plan_however_many_folders_there_are(server):
    server.respond = lambda request: completion("50")
    for seed in range(50):
        coopbench.run("toy", episodes=1, seed=seed, registry=BEFORE)
    plans = []
    counted = toy(bots=ONE.bots, roles=lambda settings: plans.append(settings) or ("namer", "watcher"))
    assert coopbench.run("toy", players=server.player(), registry=Registry(counted)).complete
    assert len(plans) == 1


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


def test_a_game_that_changed_without_a_new_version_does_not_add_to_its_old_scores():
    def halved(draw):
        outcome = yield from toy().play(draw)
        return outcome.model_copy(update={"score": outcome.score / 2})

    coopbench.run("toy", episodes=2, registry=coopbench.Registry(toy()), out="out")
    with pytest.raises(coopbench.UsageError, match="toy has changed since"):
        coopbench.run("toy", episodes=3, registry=coopbench.Registry(toy(play=halved)), out="out")
    assert len(list(coopbench.load("out"))) == 4
