"""Ways in which a player or a folder might gain what it has not earned, or take from another."""

import json
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import Agent, Registry, UsageError
from coopbench.format.record import seal
from servers import error
from stock import DRAWING, ROOT, Favourite, standing, toy

GAMES = Registry().games


def careless(request):
    game = type(request.view).__module__.split(".")[0].removeprefix("coopbench_")
    return GAMES[game].bots["random"](request.view, Random(request.seed))


def submit(out, name, games=("codenames", "hanabi"), **arguments):
    return coopbench.run(
        games, players=Agent(careless, name=name, version=1), out=out, **{"suite": "quick"} | arguments
    )


@pytest.mark.parametrize("seed", [0, 8113275604519])
def test_an_agent_cannot_read_its_answers_from_its_own_other_seat(seed):
    targets, known = {}, []

    def spy(request):
        board = frozenset(request.view.board)
        if request.role == "spymaster":
            targets[board] = request.view.targets
        else:
            known.append(board)
        return careless(request)

    run = coopbench.run("codenames", players=spy, suite="quick", seed=seed)
    assert (len(targets), len(known), targets.keys() & known) == (12, 12, set())
    (board,) = coopbench.leaderboard(run).boards
    assert (board.suite, board.players[0].finished, board.players[0].rank) == ("quick, edition 3", 24, 1)


@pytest.mark.parametrize("roles", [("a", "b"), ("a", "a"), ("a", "b", "c")])
@pytest.mark.parametrize("player", ["bot/random", "bot/anchor-a"])
def test_in_any_game_each_instance_with_the_panel_has_one_episode_and_all_seats_have_their_share(roles, player):
    game = toy(roles=roles, bots=toy().bots | {"anchor-a": lambda *_: "100", "anchor-b": lambda *_: "0"})
    run = coopbench.run("toy", players=player, episodes=6, registry=Registry(game))
    assert Counter(record.index for record in coopbench.load(run)) == Counter(range(6 * len(roles)))
    (row,) = coopbench.leaderboard(run).boards[0].players
    assert row.score == pytest.approx(sum(record.score for record in coopbench.load(run)) / (6 * len(roles)))
    assert row.finished == row.planned == 6 * len(roles)


def test_a_folder_in_which_both_seats_met_each_instance_is_not_added_to(server):
    shutil.copytree(ROOT / "tests/data/release-2/plugin", "old")
    registry = Registry(toy(bots=toy().bots | {"anchor-a": lambda *_: "100", "anchor-b": lambda *_: "20"}))
    with pytest.raises(UsageError, match="met each instance more than once"):
        coopbench.run("toy", players=server.player(), registry=registry, out="old")
    assert not server.requests


@pytest.mark.parametrize("suffix", [".1", "000"])
def test_a_line_in_one_folders_journal_changes_no_score(suffix):
    submit("mine", "me"), submit("theirs", "rival")
    before = coopbench.leaderboard("mine", "theirs")
    episode = next(record.id for record in coopbench.load("mine") if record.game == "hanabi" and record.index == 2)
    head = {"schema_version": 4, "episode": episode + suffix, "step": 0}
    reply = {"kind": "reply", "seat": 0, "move": 0, "reply": {"text": "1", "usage": {}}}
    stop = {"kind": "stop", "step": 1, "reason": "none", "cause": "episode"}
    Path("mine/journal.jsonl").write_text(f"{json.dumps(head | reply)}\n{json.dumps(head | stop)}\n")
    assert coopbench.leaderboard("mine", "theirs") == before
    assert "run.json does not plan episode" in coopbench.verify("mine").problems[0]


def test_a_stopped_folder_takes_no_instances_from_a_finished_one():
    submit("mine", "me"), submit("theirs", "rival")
    lines = Path("mine/episodes.jsonl").read_text().splitlines(keepends=True)
    Path("mine/episodes.jsonl").write_text("".join(lines[: len(lines) * 3 // 4]))
    for alone, beside in zip(*(coopbench.leaderboard("theirs", *more).boards for more in ((), ["mine"])), strict=True):
        places = {"rank", "worst_rank"}
        assert standing(beside, "rival").model_dump(exclude=places) == alone.players[0].model_dump(exclude=places)
        assert beside.references == alone.references


def test_a_record_whose_words_are_taken_out_gets_them_back():
    before = coopbench.leaderboard(submit("out", "me", "hanabi"))
    record, *others = coopbench.load("out")
    wordless = dict.fromkeys(["read", "problem", "turn", "line", "mark"]) | {"lost": False}
    events = tuple(move.model_copy(update=wordless) for move in record.events)
    forged = record.model_copy(update={"events": events, "result": None})
    forged = forged.model_copy(update={"seal": seal(forged)})
    Path("out/episodes.jsonl").write_text("".join(f"{each.model_dump_json()}\n" for each in (forged, *others)))
    assert coopbench.leaderboard("out") == before and sum(before.boards[0].players[0].marks.values())


@pytest.mark.slow
def test_a_run_that_has_been_explained_can_still_be_submitted_and_scores_as_it_did():
    before = coopbench.leaderboard(submit("out", "me", ()))
    submit("out", "me", ("codenames", "gbs"), suite="explain", episodes=2, partners=["panel", "self"])
    assert coopbench.verify("out", suite="quick").problems == []
    after = coopbench.leaderboard("out")
    assert after.overall[0].players[0].score == before.overall[0].players[0].score
    assert after.boards[0].players[0].told is not None


def test_under_a_private_seed_neither_an_episodes_name_nor_its_place_tells_the_partners_kind():
    seen = []

    def counting(request):
        seen.append((request.episode, request.view.luck))
        return "50"

    run = coopbench.run("toy", players=counting, episodes=200, seed=8113, registry=Registry(DRAWING), concurrency=1)
    kinds = {record.instance["luck"]: record.partner.kind for record in coopbench.load(run)}
    assert 75 < sum(kinds[luck] == ("low", "high")[place % 2] for place, (_, luck) in enumerate(seen)) < 125
    assert all(re.fullmatch("[0-9a-f]{16}", name) for name, _ in seen) and len({name[:8] for name, _ in seen}) == 200


def test_an_agent_with_memory_keeps_it_under_a_private_seed():
    counts = defaultdict(int)

    class Counting:
        def __init__(self):
            self.moves = 0

        def __call__(self, request):
            counts[self.moves == request.move] += 1
            self.moves += 1
            return "25"

    assert coopbench.run("gbs", players=Counting, episodes=2, seed=8113).complete
    assert list(counts) == [True]


def test_a_packed_copy_of_a_stopped_run_has_no_address(server, quick_retries):
    server.respond = lambda request: (
        error(500, f"{server.url} failed") if len(server.requests) > 2 else server.answer(request)
    )
    coopbench.run("gbs", players=server.player(options="attempts=1"), episodes=2, out="out")
    assert "127.0.0.1" in Path("out/journal.jsonl").read_text() + Path("out/waste.jsonl").read_text()
    packed = coopbench.pack("out", "packed")
    assert not any("127.0.0.1" in path.read_text() for path in packed.iterdir())
    server.respond = server.answer
    assert coopbench.run("gbs", players=server.player(), episodes=2, out=packed).complete


def test_a_pack_that_is_killed_leaves_nothing_in_the_way():
    coopbench.run("gbs", players="bot/random", episodes=1, out="out")
    coopbench.pack("out", "submissions/me/first")
    program = "import os, pathlib, coopbench; pathlib.Path.rename = lambda *_: os.kill(os.getpid(), 9); "
    killed = subprocess.run([sys.executable, "-c", program + "coopbench.pack('out', 'submissions/me/second')"])
    assert killed.returncode == -signal.SIGKILL
    listed = subprocess.run(
        "echo submissions/*/*/; git init -q; git status -suall submissions", shell=True, capture_output=True, text=True
    )
    assert "first" in listed.stdout and "second" not in listed.stdout
    coopbench.pack("out", "submissions/me/second")
    assert sorted(path.name for path in Path("submissions/me").iterdir()) == ["first", "second"]


def test_explain_works_for_a_population_with_no_bots(monkeypatch):
    monkeypatch.setattr(Favourite, "describe", lambda habits: f"It names {habits.number}.")
    game = replace(DRAWING, bots={}, references={}, population=replace(DRAWING.population, informed=None))
    run = coopbench.run("toy", suite="explain", players=lambda request: "50", episodes=2, registry=Registry(game))
    assert coopbench.leaderboard(run).boards[0].players[0].told is not None
