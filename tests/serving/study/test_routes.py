import json
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

import coopbench
from servers import error
from stock import ROOT, played, standing, wait_until


class Visitor:
    def __init__(self, site, join=True):
        self.url, self.token, self.traffic = site.url, "", []
        if join:
            self.token = self.call("join", {"consent": True})["token"]

    def call(self, path, body=None):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        try:
            response = urlopen(
                Request(f"{self.url}api/{path}", None if body is None else json.dumps(body).encode(), headers),
                timeout=30,
            )
        except HTTPError as error:
            response = error
        with response:
            self.traffic.append(json.load(response) | {"status": response.status})
        return self.traffic[-1]

    def until(self, *phases):
        """The next state in which a move is due, or which is in one of these phases."""
        state = self.call("state")
        for _ in range(100):
            if state.get("turn") or state["phase"] in phases:
                return state
            state = self.call(f"state?seen={state['version']}")
        raise AssertionError(state)

    def move(self, text):
        return self.call("move", {"turn": self.until()["turn"], "text": text})

    def play(self, choose):
        moves = 0
        while (state := self.until("result", "done"))["phase"] != "done":
            moves += state["phase"] == "playing"
            sent = (
                self.call("move", {"turn": state["turn"], "text": choose(state)})
                if state.get("turn")
                else self.call("proceed", {})
            )
            assert sent["status"] == 200
        return moves, state


def test_a_guessers_traffic_does_not_depend_on_the_targets(serve):
    traffic = []
    for targets in 2, 9:
        Path("out").exists() and Path("out").rename("first")
        site = serve("codenames", "--with", "human", "--set", f"targets={targets}")
        spymaster, guesser = Visitor(site), Visitor(site)
        assert len(spymaster.until()["screen"]["marked"]) == targets
        waiting = guesser.until("playing")
        spymaster.move("THING 2")
        traffic.append(
            [
                {key: state[key] for key in state.keys() - {"version", "name", "deadline", "waited"}}
                for state in (waiting, guesser.until())
            ]
        )
        site.stop()
    assert traffic[0] == traffic[1]


def test_a_seat_moves_only_for_itself_and_a_move_sent_twice_counts_once(serve):
    site = serve("gbs", "--with", "human", "--set", "group_size=2", "--set", "targets=60")
    one, other, stranger = Visitor(site), Visitor(site), Visitor(site, join=False)
    move = {"turn": one.until()["turn"], "text": "10"}
    stranger.token = one.until()["name"]
    assert stranger.call("move", move)["status"] == 401
    assert one.call("move", move | {"text": "sixty"})["status"] == 422
    assert [one.call("move", move | {"seat": 1})["status"] for _ in range(2)] == [200, 409]
    other.move("20")
    one.until()
    assert one.call("move", move)["status"] == 409
    one.move("30"), other.move("30"), one.until("result")
    (record,) = coopbench.load("out")
    assert [move.reply for move in record.moves] == ["10", "20", "30", "30"]
    stored = "".join(path.read_text() for path in Path("out").iterdir())
    assert one.token not in stored
    assert "127.0.0.1" not in stored


def test_one_who_leaves_frees_the_other_and_the_episode_is_unfinished(serve):
    site = serve("wordsync", "--with", "human", "--patience", 12, "--completion-code", "C0DE", held=True)
    stays, leaves = Visitor(site), Visitor(site)
    stays.move("apple")
    site.advance(13, stays)
    assert "not your fault" in stays.until("result")["verdict"]
    stays.call("proceed", {})
    site.advance(13, stays)
    stays.call("stop", {})
    assert stays.until("done")["code"] == "C0DE"
    assert "C0DE" not in json.dumps(leaves.until("absent"))
    people = coopbench.leaderboard("out").boards[0].players[0]
    assert (people.planned, people.finished, people.score) == (1, 0, None)

    alone = Visitor(site)
    alone.call("stop", {})
    assert alone.until("lobby")["waiting"] == 1
    site.advance(13, alone)
    alone.call("stop", {})
    assert alone.until("done")["code"] == "C0DE"


def test_participants_stay_within_the_researchers_limits(serve, server):
    Path("consent.txt").write_text("We store your moves.")
    partner = server.player("secret-model", "price_in=1000,price_out=10000")
    site = serve(
        "gbs", "--with", partner, "--hide-partner", "--participants", 2, "--max-cost", 0.7, "--consent", "consent.txt"
    )
    assert Visitor(site, join=False).call("join", {})["status"] == 400
    first, second = Visitor(site), Visitor(site)
    assert Visitor(site, join=False).call("join", {"consent": True, "partner": "x"})["status"] == 403
    assert first.move("1" * 20_000)["status"] == 413
    assert first.move("1" * 2001)["status"] == 422
    first.play(lambda state: "1")
    assert len(server.requests) == 4
    assert "secret-model" not in json.dumps(first.traffic)
    assert 429 in {second.call("state")["status"] for _ in range(600)}


def test_people_mix_with_bots_in_a_large_group(serve):
    seats = ["--seat", "human"] * 15 + ["--seat", "bot/anchor-a"] * 2
    site = serve("gbs", *seats, "--set", "group_size=17", "--set", "games=1", "--set", "max_rounds=2")
    with ThreadPoolExecutor(15) as threads:
        assert all(threads.map(lambda _: Visitor(site).play(lambda state: "1")[0] == 2, range(15)))
    (board,) = coopbench.leaderboard("out").boards
    assert board.teams[0].players == ("people",) * 15 + ("bot/anchor-a",) * 2


def test_a_hundred_participants_at_once_all_finish_with_nothing_lost(serve):
    site = serve("gbs", "--with", "human", "--set", "group_size=2", "--set", "games=2", "--set", "max_rounds=3")
    with ThreadPoolExecutor(100) as threads:
        ends = list(threads.map(lambda number: Visitor(site).play(lambda state: str(number % 25)), range(100)))
    recorded = Counter(record.players[move.seat] for record in coopbench.load("out") for move in record.moves)
    assert recorded == {f"human/{state['name']}": moves for moves, state in ends}
    assert (len(recorded), recorded.total()) == (100, 600)
    assert coopbench.verify("out").ok


def test_clues_from_a_study_serve_as_recorded_partners_on_the_models_instances(serve):
    site = serve("codenames", "--with", "bot/anchor-a", "--role", "spymaster", "--episodes", 2)
    visitor = Visitor(site)
    assert tuple(visitor.until()["screen"]["cards"]) == played("codenames").pending[0].view.board
    visitor.play(lambda state: "ANIMAL 2")
    site.stop()
    run = coopbench.run(players="bot/anchor-b", recorded="out", out="again")
    (board,) = coopbench.leaderboard(run).boards
    assert (standing(board, "bot/anchor-a").finished, standing(board, "bot/anchor-b").finished) == (2, 2)
    assert coopbench.verify(run).replayed == 4


def test_without_the_researchers_secret_no_route_names_a_worker_or_gives_the_overview(serve):
    site = serve("hanabi", "--with", "human")
    one, other, stranger = (Visitor(site, join=False) for _ in range(3))
    for visitor, worker in (one, "first-worker"), (other, "second-worker"):
        visitor.token = visitor.call("join", {"worker": worker})["token"]
    for visitor in one, other:
        visitor.until("playing")
    joined = json.loads(Path("out/study.jsonl").read_text().splitlines()[1])
    guesses = ["", "the researcher", "first-worker", joined["person"], joined["token_hash"], "é"]
    guesses.append(stranger.call("join", {"key": "the researcher" + " " * 2})["token"])
    for token in [*guesses, one.token]:
        stranger.token = token
        assert stranger.call("overview")["status"] == 401
        assert (stranger.call("state")["status"] == 401) == (token in guesses[:-1])
        stranger.call("about")
    assert "-worker" not in json.dumps([each.traffic for each in (one, other, stranger)])
    stranger.token = site.overview.partition("#")[2]
    assert stranger.call("overview")["participants"][0]["worker"] == "first-worker"
    assert not any(stranger.token in path.read_text() for path in Path("out").iterdir())


def test_only_someone_who_has_moved_can_come_back_to_a_full_study(serve):
    site = serve("gbs", "--with", "bot/anchor-a", "--participants", 1, "--patience", 12, held=True)
    first = Visitor(site)
    first.move("20")
    first.until()
    site.advance(11)
    assert not first.call("about")["open"]
    site.advance(2)
    assert first.call("about")["open"]
    first.call("proceed", {})
    assert len(first.until()["screen"]["rows"]) == 1
    site.advance(13)
    second = Visitor(site)
    second.call("working", {})
    state = first.until("absent")
    assert state["may_return"] and "Your game is saved" in state["why"]
    site.advance(13)
    first.call("proceed", {})
    assert "gone to someone else" in second.until("absent")["why"]
    site.stop()


def test_a_drop_out_of_the_first_release_verifies_and_is_not_paid():
    data = ROOT / "tests/data/release-1"
    shutil.copytree(data / "study", "out")
    closed = {"kind": "closed", "episode": "8f0618b98f1d-1", "verdict": "This game could not be finished."}
    with Path("out/study.jsonl").open("a") as file:
        file.write(json.dumps({"kind": "dismissed", "person": "human/1e4930361f", "excused": False}) + "\n")
        file.write(json.dumps(closed) + "\n")
    assert (coopbench.verify("out").ok, coopbench.verify("out").abandoned) == (True, 1)
    earned = [line.rstrip().split(",")[-1] for line in coopbench.export("out", format="participants")]
    assert earned[-1] == "False"


def test_the_code_is_offered_while_a_model_is_tried_again_and_again_and_the_folder_outlives_that_model(serve, server):
    server.respond = lambda request: error(500, "down")
    flags = "--with", server.player(options="attempts=1"), "--patience", 7, "--completion-code", "C0DE"
    site = serve("hanabi", *flags, held=True)
    person = Visitor(site)
    if person.until("playing")["turn"]:
        person.move("play 1")
    for tries in 1, 2:
        wait_until(lambda tries=tries: len(server.requests) >= tries)
        assert not person.call("state")["may_stop"]
        site.advance(4, person)
    person.call("stop", {})
    assert person.until("done")["code"] == "C0DE" and len(server.requests) > 1
    Visitor(site).until("playing")
    site.stop()
    serve("hanabi", "--with", "bot/anchor-a").stop()
    assert coopbench.verify("out").ok


def test_nobody_is_dismissed_for_a_move_that_nobody_waits_for(serve):
    site = serve("wordsync", "--with", "human", "--patience", 12, held=True)
    pair = Visitor(site), Visitor(site)
    pair[0].until()
    site.advance(13, *pair)
    assert sorted(each.call("state")["phase"] for each in pair) == ["absent", "absent"]


def test_a_restart_changes_nobodys_number_of_episodes_and_needs_the_private_file(serve, cli):
    site = serve("codenames", "--with", "bot/anchor-a", "--role", "spymaster", "--episodes", 5)
    person = Visitor(site)
    person.move("ANIMAL 2"), person.until("result"), site.stop()
    serve("codenames", "--with", "bot/anchor-a", "--role", "spymaster").stop()
    assert ",result,our server was down,1," in list(coopbench.export("out", format="participants"))[1]
    Path("out.private.jsonl").unlink()
    assert "is missing" in cli("serve", "codenames", "--out", "out", "--port", 0, status=2).stderr


def test_a_persons_game_is_given_up_and_not_begun_again_when_an_agent_cannot_be_restored(serve):
    agent = "import random\nclass A:\n    def __call__(self, request):\n        return f'{random.random()}\\nAnswer: 1'"
    Path("a.py").write_text(agent)
    site = serve("gbs", "--with", "python/a.py:A")
    person = Visitor(site)
    person.move("20"), person.move("21"), person.until()
    site.restart()
    assert "not your fault" in person.until("result")["verdict"]
    assert '"reply":"21"' in Path("out/abandoned.jsonl").read_text()


def test_a_study_of_the_second_release_still_gives_its_workers():
    data = ROOT / "tests/data/release-2"
    expected = json.loads((data / "expected.json").read_text())["study"]
    shutil.copytree(data / "study", "out")
    shutil.copy(data / "study.private.jsonl", "out.private.jsonl")
    rows = [line.split(",") for line in coopbench.export("out", format="participants")]
    assert [f"{row[1]} {row[7]}" for row in rows[1:]] == expected["workers"]
    verified = coopbench.verify("out")
    assert (verified.problems, verified.unfinished, verified.abandoned) == ([], 1, 1)


@pytest.mark.parametrize("partner", ["human", "panel"])
def test_workers_who_overlap_each_get_both_roles(serve, partner):
    site = serve("codenames", "--with", partner, "--episodes", 2)

    def take_part(number):
        roles = []

        def choose(state):
            time.sleep(Random(number).random() / 3)
            roles.append(state["role"])
            return "THING 2" if state["role"] == "spymaster" else state["screen"]["cards"][0]

        time.sleep(number // 2 / 10)
        Visitor(site).play(choose)
        return sorted(roles)

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(take_part, range(12))) == [["guesser", "spymaster"]] * 12


def test_a_study_verifies_while_a_game_is_open(serve, cli):
    site = serve("codenames", "--with", "panel")
    Visitor(site)
    wait_until(lambda: coopbench.verify("out").unfinished)
    assert "1 planned episodes are not finished" in cli("verify", "out").stdout
