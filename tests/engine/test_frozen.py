"""What stays put: the last release's prompts and scores, and the shipped edition."""

import csv
import json
import runpy
import tarfile
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench.engine.bots import edition, play_reference
from coopbench.plan.planner import Planner
from coopbench.plan.players import Connector
from coopbench.plan.suites import suite_orders
from servers import completion, legal_move
from stock import ROOT

STORED = {"quick": {"suite": "quick"}, "explain": {"suite": "explain", "episodes": 6}, "assign": {"games": "assign"}}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(ROOT / "tests/data/release-3/model.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def scores(results):
    boards = [each for each in results["boards"] if not each["terms"].get("control")]
    fields = "name", "score", "interval", "told", "self_play", "metrics", "marks"
    players = [[player[field] for field in fields] for board in boards for player in board["players"]]
    return players, [[(each["name"], each["score"]) for each in board["references"]] for board in boards]


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_the_last_releases_folders_show_what_they_did_and_their_ordinary_episodes_replay(release, name):
    folder, before = release / name, json.loads(Path(release, f"{name}.shown.json").read_text())
    assert scores(json.loads(coopbench.render(folder, format="json"))) == scores(before["leaderboard"])
    for format in "csv", "moves":
        assert list(csv.DictReader(coopbench.export(folder, format=format))) == list(
            csv.DictReader(before[format].splitlines(keepends=True))
        )
    verified, records = coopbench.verify(folder), list(coopbench.load(folder))
    assert verified.problems == []
    assert verified.replayed == sum(record.terms.control in (None, "told") for record in records)
    assert verified.replayed + verified.retired.total() == len(records)


def as_in_the_release(request):
    rng = Random(json.dumps([request["messages"], request.get("seed")]) + "x")
    move = f"Answer: {legal_move(request)}".replace("Answer: Message", "Message")
    return completion("I am not sure." if rng.random() < 0.04 else move)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("quick", {"games": ["gbs", "wordsync", "hanabi", "duet"], "suite": "quick"}),
        ("quick", {"games": "codenames", "suite": "quick", "role": "spymaster"}),
        ("quick", {"games": "codenames", "suite": "quick", "role": "guesser"}),
        ("explain", {"games": ["gbs", "wordsync", "hanabi", "duet"], "suite": "explain", "episodes": 6}),
        ("assign", {"games": "assign", "episodes": 8}),
    ],
)
def test_the_same_replies_get_the_same_requests_and_scores_as_in_the_last_release(release, server, name, arguments):
    server.respond = as_in_the_release
    run = coopbench.run(**arguments, players=server.player(options="price_in=1,price_out=10"))
    sent = {json.dumps([each["messages"], each["seed"], each.get("temperature")]) for each in server.requests}
    assert run.complete and sent <= set(json.loads(Path(release, f"{name}.shown.json").read_text())["sent"])
    before = {record.id: record.score for record in coopbench.load(release / name)}
    assert {record.id: record.score for record in coopbench.load(run)}.items() <= before.items()


@pytest.mark.slow
@pytest.mark.parametrize("order", suite_orders("standard", {}), ids=lambda order: order.games[0])
def test_the_code_deals_and_plays_as_the_shipped_edition_says(order):
    planner = Planner(Connector(coopbench.Registry()), None, ())
    (dealer,) = planner.add_dealers(order)
    contest, _ = planner.add_contest(dealer, order)
    held = edition()[contest.protocol]
    instance_hash = runpy.run_path(ROOT / "scripts/write_edition.py")["instance_hash"]
    assert [instance_hash(dealer, index) for index in range(len(held["instances"]))] == held["instances"]
    assert set(held["references"]) == {f"bot/{name}" for name in dealer.game.all_references}
    for name, shipped in held["references"].items():
        indices = range(contest.lanes * order.episodes)
        assert [play_reference(dealer, contest, name, index) for index in indices] == shipped[: len(indices)]


def test_references_are_read_on_the_public_seed_and_played_once_after_the_calls_on_another(server, monkeypatch):
    played = []
    monkeypatch.setattr("coopbench.engine.bots.play_reference", lambda *_: played.append(len(server.requests)) or 0.5)
    for seed, out, references in (0, "public", 0), (7, "private", 4 * 6), (7, "again", 4 * 6):
        run = coopbench.run("gbs", suite="standard", episodes=6, players=server.player(), seed=seed, out=out)
        assert len(coopbench.leaderboard(run).boards[0].references) == 4
        assert len(played) == references
        assert out != "private" or set(played) == {len(server.requests)}
