"""The OpenEnv server, as clients meet it. None of those imports anything of coopbench's."""

import asyncio
import json
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import aiohttp
import httpx
import pytest
from openenv.core import GenericEnvClient

import coopbench
from coopbench.serving.server import REST_SECONDS
from coopbench.store.folder import Folder
from servers import completion, error, legal_move
from stock import ROOT, standing


class Hosted:
    def __init__(self, *arguments):
        self.command = [sys.executable, "-m", "coopbench", "openenv", *map(str, arguments), "--port", "0"]
        self.start()

    def start(self):
        with Path("host.log").open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), Path("host.log").read_text()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def reset(self, **wish):
        return self.http.post("reset", json=wish).raise_for_status().json()

    def step(self, turn, reply=None):
        action = {"ticket": turn["observation"]["ticket"], "reply": reply or move(turn["observation"])}
        return self.http.post("step", json={"action": action}).raise_for_status().json()

    def finish(self, turn):
        while not turn["done"]:
            turn = self.step(turn)
        return turn

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate(timeout=20)
        assert "Traceback" not in Path("host.log").read_text(), Path("host.log").read_text()


@pytest.fixture
def host():
    started = []
    yield lambda *arguments: started.append(Hosted(*arguments)) or started[-1]
    for each in started:
        each.stop()


def move(observation):
    return legal_move({"model": "m", "messages": observation["messages"], "seed": observation["seed"]})


def test_64_clients_at_once_lose_nothing_and_are_ranked_as_the_same_model_is_in_a_run(host, server):
    site = host("hanabi", "assign", "--split", "test", "--episodes", "6", "--out", "out")
    rewards, holders = Counter(), {}

    async def client(session, number):
        name = f"agent-{number % 8}"
        async with session.ws_connect(f"{site.url}ws") as socket:

            async def send(kind, data):
                if number % 2:
                    await socket.send_json({"type": kind, "data": data})
                    return (await socket.receive_json())["data"]
                async with session.post(site.url + kind, json=data if kind == "reset" else {"action": data}) as answer:
                    return await answer.json()

            while not (turn := await send("reset", {"player": name}))["done"]:
                assert holders.setdefault(turn["observation"]["ticket"], number) == number
                while not turn["done"]:
                    seen = turn["observation"]
                    turn = await send("step", {"reply": move(seen), "ticket": None if number % 2 else seen["ticket"]})
                rewards[name] += turn["reward"]

    async def crowd():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(client(session, number) for number in range(64)))

    asyncio.run(crowd())
    found, records = coopbench.verify("out"), list(coopbench.load("out"))
    assert found.problems == [] and found.replayed == len(holders) > 64
    for name, reward in rewards.items():
        assert reward == pytest.approx(sum(record.score for record in records if name in record.players))
    run = coopbench.run(["hanabi", "assign"], players=server.player(), episodes=6, out="run")
    for board in coopbench.leaderboard("out", run).boards:
        assert {standing(board, name).score for name in rewards} == {standing(board, "local/m").score}
        assert len(rewards) == 8 and not board.partial


def test_a_ranked_game_cannot_be_read_by_another_skipped_played_twice_or_lost_in_a_crash(host):
    site = host("gbs", "--suite", "quick", "--out", "out")
    first = site.reset(player="ann", key="hers")
    second = site.step(first, "17")
    assert site.step(first, "33") == second and "You chose 17" in second["observation"]["messages"][-1]["content"]
    told = json.dumps([first, second, site.http.get("state").json(), site.http.get("metadata").json()])
    assert "panel/" not in told and 'target"' not in told and not any(team in told for team in team_ids("out"))
    for wish in {"player": "ann"}, {"player": "bot/adaptive"}, {}, {"player": "bob", "seed": 1}, {"playr": "x"}:
        assert site.http.post("reset", json=wish).status_code == 400
    assert site.http.post("step", json={"action": {"reply": "1", "ticket": "0" * 32 + ".1"}}).status_code == 400
    assert site.http.post("reset", json={"player": "eve"}, headers={"Origin": "http://other.test"}).status_code == 403
    assert site.http.post("reset", json={"player": "x" * 5_000_000}).status_code == 413
    site.finish(site.reset(player="ann", key="hers"))
    assert standing(coopbench.leaderboard("out").boards[0], "ann").rank is None

    site.stop(signal.SIGKILL)
    site.start()
    with GenericEnvClient(base_url=site.url).sync() as client:
        for _ in range(2):
            assert client.reset(player="ann").observation["messages"] == second["observation"]["messages"]
    while (turn := site.reset(player="ann"))["observation"]["left"]:
        site.finish(turn)
    assert coopbench.verify("out").ok and "quick, edition 3" in coopbench.render("out")


def team_ids(folder):
    return Folder(folder).manifest().teams_by_id()


def test_by_default_it_trains_with_a_seed_for_each_try_and_keeps_nothing(host):
    site = host("gbs", "--set", "games=1")
    with GenericEnvClient(base_url=site.url).sync() as client:
        for dealt in coopbench.deal("gbs", [7] * 3, partners="panel", settings={"games": 1}):
            turn, replies = client.reset(seed=7), iter(["no idea"])
            while not turn.done:
                (request,) = dealt.pending
                assert (turn.observation["messages"], turn.observation["seed"]) == (
                    request.messages,
                    request.seed % 2**31,
                )
                reply = next(replies, None) or move(turn.observation)
                dealt.submit(0, reply)
                turn = client.step({"reply": reply})
            assert (turn.reward, turn.observation["marks"]) == (dealt.outcome.score, [c.mark for c in dealt.calls(0)])
    assert [path.name for path in Path().iterdir() if path.name != "cache"] == ["host.log"]


def test_a_strangers_game_has_its_models_as_partners_and_their_fault_is_no_score(host, server, install):
    install(
        "chat",
        """
        import coopbench as c
        class Deal(c.Instance): pass
        class Heard(c.View):
            def prompt(self): return "A number game."
        def play(deal):
            said = yield from c.ask_all(c.Ask(seat, Heard(), lambda r: c.answer_number(r, 0, 50)) for seat in (0, 1))
            return c.Outcome(ending="said", score=said[0] / 50)
        @c.hookimpl
        def coopbench_games():
            yield c.Game(name="chat", summary="", roles=("a", "b"), instance=Deal, deal=lambda *_: Deal(), play=play,
                         partners={"kind": c.Prompted(system="Be kind.")})
        """,
    )
    server.respond = lambda request: completion("20")
    site = host("chat", "--role", "a", "--panel-model", server.player())
    assert site.step(site.reset(), "40")["reward"] == 0.8
    assert server.requests[0]["messages"][0]["content"] == "Be kind."
    server.respond = lambda request: error(400, "blocked", "content_filter")
    turn = site.step(site.reset(), "40")
    assert (turn["done"], turn["reward"]) == (True, None) and "no score" in turn["observation"]["problem"]


def test_a_reply_that_a_client_has_parsed_as_a_number_is_its_text(host):
    site = host("gbs")
    assert site.step(site.reset(), 25)["observation"]["messages"][1]["content"] == "25"


def test_choices_that_are_for_ranking_are_refused_in_training(cli):
    assert "--split test" in cli("openenv", "gbs", "--out", "out", status=2).stderr


def test_the_manuals_client_plays_its_run_and_is_ranked(host):
    page = (ROOT / "docs/openenv.md").read_text()
    site = host("hanabi", "--split", "test", "--episodes", "2", "--out", "out")
    client = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    subprocess.run([sys.executable, "-I", "-S", "-c", client.replace("http://127.0.0.1:8000/", site.url)], check=True)
    assert standing(coopbench.leaderboard("out").boards[0], "my-agent").rank and coopbench.verify("out").ok


def test_a_name_is_guarded_by_its_key_and_other_sites_and_strangers_are_refused(host):
    site = host("gbs", "--split", "test", "--episodes", "2", "-p", "ann", "-p", "bob", "--out", "out")
    assert not site.reset(player="ann", key="right")["done"]
    refusals = {
        "has begun with another key": {"player": "ann", "key": "wrong"},
        "does not admit": {"player": "eve"},
        "needs a name": {},
        "takes no seed": {"player": "bob", "seed": 3},
    }
    for cause, wish in refusals.items():
        assert cause in site.http.post("reset", json=wish).json()["detail"]
    from_a_page = site.http.post("reset", json={"player": "bob"}, headers={"origin": "http://127.0.0.1:1"})
    assert from_a_page.status_code == 403
    assert (
        site.reset(player="bob")["observation"]["left"] == site.reset(player="ann", key="right")["observation"]["left"]
    )


def test_a_partners_outage_and_a_refused_reset_lose_nothing(host, server):
    site = host(
        "gbs", "--split", "test", "--episodes", "2", "--with", server.player(options="attempts=1"), "--out", "out"
    )
    # It begins between two rounds. Within one, a call that succeeded would show the provider to be up.
    server.respond = lambda request: error(503, "down") if len(request["messages"]) > 3 else server.answer(request)
    turn = site.finish(site.reset(player="ann"))
    assert (turn["reward"], turn["observation"]["left"]) == (None, 2)
    server.respond = server.answer
    assert site.http.post("reset", json={"self": 1}).status_code == 400
    with GenericEnvClient(base_url=site.url).sync() as client:
        time.sleep(REST_SECONDS + 0.5)
        while not (turn := client.reset(player="ann")).done:
            with pytest.raises(RuntimeError, match="unknown game"):
                client.reset(player="ann", game="typo")
            while not turn.done:
                turn = client.step({"reply": move(turn.observation)})
    assert coopbench.verify("out").ok and coopbench.verify("out").replayed == 2


def test_a_client_that_answers_only_some_episodes_has_no_rank_and_moves_nobody(host):
    site = host("codenames", "--split", "test", "--episodes", "8", "--out", "out", "-p", "ann", "-p", "eve")
    while not (turn := site.reset(player="ann"))["done"]:
        site.finish(turn)
    (alone,) = coopbench.leaderboard("out").boards[0].players
    for turn in [site.reset(player="eve") for _ in range(16)][:12]:
        site.finish(turn)
    (board,) = coopbench.leaderboard("out").boards
    assert (standing(board, "ann"), standing(board, "eve").rank) == (alone, None)
    assert "-p ann -p eve" in board.notes[-1]


def test_a_client_that_is_silent_on_an_open_socket_keeps_its_episode(host):
    for flags, name in ([], {}), (["--split", "test", "--out", "out"], {"player": "ann"}):
        site = host("gbs", "--patience", "0.01", *flags)
        with GenericEnvClient(base_url=site.url).sync() as first, GenericEnvClient(base_url=site.url).sync() as second:
            first.reset(**name)
            time.sleep(0.05)
            second.reset(**name)
            assert "You chose 17" in first.step({"reply": "17"}).observation["messages"][-1]["content"]


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_step_that_timed_out_can_be_repeated_and_is_played_once(host, server, split):
    site = host("gbs", "--with", server.player(), "--split", split, *["--episodes", "1"] * (split == "test"))
    with GenericEnvClient(base_url=site.url, message_timeout_s=2).sync() as client:
        server.delay = 3
        client.reset(player="ann")
        with pytest.raises(TimeoutError):
            client.step({"reply": "17"})
        server.delay = 0
        with pytest.raises(RuntimeError, match="begin with reset"):
            client.step({"reply": "18"})
        turn = client.step({"reply": "17"})
        assert len(turn.observation["messages"]) == 3
        assert len(client.step({"reply": "19"}).observation["messages"]) == 5


def test_a_failed_write_ends_the_server_with_a_message(host):
    site = host("gbs", "--split", "test", "--out", "out")
    turn = site.reset(player="ann")
    Path("out/journal.jsonl").write_text("\n")
    assert "no score" in site.step(turn)["observation"]["problem"]
    assert site.process.wait(timeout=30) == 1
    assert "Error: " in Path("host.log").read_text()
