import asyncio
import json
import os
import sys
import time
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import pytest

import coopbench
from coopbench import Agent, Reply, Usage, UsageError
from servers import completion
from stock import SHORT, results, standing

GBS = {"games": "gbs", "partners": "bot/anchor-a", "episodes": 3, "settings": SHORT}
FLAGS = "gbs", "--with", "bot/anchor-a", "--episodes", 3, "--set", "games=2", "--set", "max_rounds=4"


def steady(request):
    return "25"


async def slow_and_steady(request):
    await asyncio.sleep(0.001)
    return Reply(text="25", usage=Usage(input_tokens=7, cost=0.5))


def test_plain_and_async_functions_rank_beside_the_bots():
    run = coopbench.run(**GBS, players=[steady, Agent(slow_and_steady, name="mine"), "bot/random"])
    (board,) = coopbench.leaderboard(run).boards
    plain, awaited = standing(board, "python/steady"), standing(board, "mine")
    assert plain.rank and plain.score == awaited.score
    assert (plain.cost, awaited.cost) == (None, 0.5 * awaited.replies)
    assert coopbench.verify(run).ok


def raises(request):
    raise KeyError("no such tool")


async def exits(request):
    sys.exit(3)


async def cancelled(request):
    task = asyncio.create_task(asyncio.sleep(9))
    task.cancel()
    await task


def hangs(request):
    time.sleep(60)


async def waits_for_ever(request):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (raises, "python/raises: it raised KeyError (in test_agents.py, line"),
        (cancelled, "python/cancelled: it raised CancelledError"),
        (exits, "python/exits: it raised SystemExit"),
        (lambda request: 25, "python/lambda: it returned int, and not text"),
        (hangs, "python/hangs stopped: no reply within the timeout"),
        (waits_for_ever, "python/waits_for_ever stopped: no reply within the timeout"),
    ],
)
def test_one_that_fails_is_named_and_not_scored_and_the_others_finish(agent, reason):
    run = coopbench.run(**GBS, players=[Agent(agent, timeout=1), steady], concurrency=6)
    assert sum(run.unfinished.values()) == 3 and any(each.startswith(reason) for each in run.unfinished)
    assert {record.players[0] for record in coopbench.load(run)} == {"python/steady"}


class Counting:
    """Its moves depend on all that it has been told and has said."""

    def __init__(self, start=20):
        self.heard, self.last = [], start

    def __call__(self, request):
        assert len(self.heard) == request.move
        self.heard.append((request.episode, request.seat))
        assert len(set(self.heard)) == 1
        self.last += 3 if "too low" in request.messages[-1]["content"] else -1
        return str(self.last)


def test_a_class_gets_an_instance_for_each_seat_and_episode():
    run = coopbench.run("gbs", players=partial(Counting, 10), partners="self", episodes=4, settings=SHORT)
    assert run.complete
    assert {move.reply for record in coopbench.load(run) for move in record.moves[:3]} == {"13"}


AGENTS = """
import os, random, signal
from coopbench import Reply

def note(word):
    with open("calls", "a") as file:
        file.write(word + "\\n")

def die_at(request):
    note("call")
    if request.move == 3 and os.path.exists("die"):
        os.kill(os.getpid(), signal.SIGKILL)

def plain(request):
    die_at(request)
    return Reply(text=str(20 + request.move), notes={"tools": ["none"]})

class Replaying:
    total = 0
    def __call__(self, request):
        die_at(request)
        self.total += len(request.messages[-1]["content"])
        return str(self.total % 50)

class Remembering(Replaying):
    def remember(self, request, reply):
        self.total += len(request.messages[-1]["content"])
        assert reply.text == str(self.total % 50)

class Erratic:
    def __init__(self):
        self.said = []
    async def __call__(self, request):
        die_at(request)
        assert self.said == [each["content"] for each in request.messages[1::2]]
        self.said.append(f"{random.random()}\\nAnswer: 25")
        return self.said[-1]
"""


@pytest.mark.parametrize(("name", "paid_again"), [("plain", 1), ("Remembering", 1), ("Replaying", 4), ("Erratic", 5)])
def test_an_agent_is_right_after_a_kill_and_a_resume(cli, name, paid_again):
    Path("agents.py").write_text(AGENTS)
    command = "run", *FLAGS, "-p", f"python/agents.py:{name}", "--concurrency", 1, "--out"
    cli(*command, "whole")
    calls = Path("calls").read_text().count("call")
    Path("calls").unlink()
    Path("die").touch()
    cli(*command, "killed", status=-9)
    Path("die").unlink()
    done = cli(*command, "killed")
    assert Path("calls").read_text().count("call") == calls + paid_again
    assert ("start again" in done.stderr) == (name == "Erratic")
    assert name == "Erratic" or results("killed") == results("whole")
    assert coopbench.verify("killed").ok


def test_notes_are_recorded_and_shown_but_reach_no_seat_and_hold_no_key(monkeypatch):
    monkeypatch.setenv("TOOL_API_KEY", "abc-123-very-secret")

    def noting(request):
        assert "lookup" not in str(request.messages)
        request.messages[0]["content"] = "lookup"
        request.messages.append({"role": "user", "content": "lookup"})
        notes = [{"tool": "lookup", "key": os.environ["TOOL_API_KEY"], "at": Path("x"), "value": float("nan")}]
        return Reply(text="25", notes=notes)

    run = coopbench.run("gbs", players=noting, partners="self", episodes=1, settings=SHORT, out="out")
    (record,) = coopbench.load(run)
    assert record.moves[0].notes == [{"tool": "lookup", "key": "$TOOL_API_KEY", "at": "x", "value": "NaN"}]
    assert '"tool": "lookup"' in "\n".join(coopbench.show(run, "1"))
    assert "lookup" not in "".join(coopbench.export(run, format="chat"))
    assert coopbench.verify(run).ok
    path = Path("out/episodes.jsonl")
    path.write_text(path.read_text().replace("lookup", "lookdown"))
    assert "checksum" in coopbench.verify(run).problems[0]


def test_agents_whose_neighbours_share_a_name_are_refused(cli):
    for folder, guess in ("v1", 10), ("v2", 40):
        Path(folder).mkdir()
        Path(folder, "prompts.py").write_text(f"GUESS = '{guess}'")
        Path(folder, "a.py").write_text("from prompts import GUESS\ndef f(request):\n    return GUESS")
    both = cli("run", *FLAGS, "-p", "python/v1/a.py:f", "-p", "python/v2/a.py:f", status=2)
    assert "each have a module prompts" in both.stderr


def test_a_class_can_ask_to_be_tried_again(quick_retries):
    class Flaky:
        failed = False

        def __call__(self, request):
            if request.move == 1 and not self.failed:
                self.failed = True
                raise coopbench.ProviderError("busy")
            return "1"

    assert coopbench.run(**GBS, players=Agent(Flaky, attempts=2)).complete


def test_a_changed_agent_is_refused_in_its_folder_and_kept_apart_from_others(cli):
    for out, number in ("old", 20), ("new", 30):
        Path("a.py").write_text(f"def f(request):\n    return '{number}'\n")
        cli("run", *FLAGS, "-p", "python/a.py:f", "--out", out)
    assert "holds another python/a.py:f" in cli("run", *FLAGS, "-p", "python/a.py:f", "--out", "old", status=2).stderr
    assert len(coopbench.leaderboard("old", "new").boards[0].players) == 2


def test_a_version_stands_for_the_code():
    for number in "20", "30":
        run = coopbench.run(**GBS, players=Agent(lambda request, said=number: said, version=1), out="out")
    assert {record.team[0].revision for record in coopbench.load(run)} == {"version 1"}


def test_two_functions_of_one_name_are_not_taken_for_one():
    with pytest.raises(UsageError, match="two players are named 'python/lambda'"):
        coopbench.run(**GBS, players=[lambda request: "1", lambda request: "2"])


@pytest.mark.parametrize(
    "suite",
    [
        'players = "python/a.py:f"',
        'With = [" python/a.py:f,name=x"]',
        '[[run]]\nSEATS = ["python/a.py:f", "bot/random"]',
    ],
)
def test_a_suite_alone_never_runs_code(cli, suite):
    Path("a.py").write_text("open('ran', 'w')\ndef f(request):\n    return '1'\n")
    Path("suite.toml").write_text(f'games = "wordsync"\n{suite}')
    assert "never runs code" in cli("run", "--suite", "suite.toml", "--dry-run", status=2).stderr
    assert not Path("ran").exists()
    Path("suite.toml").write_text('games = "wordsync"\n[options]\nbase_url = "http://127.0.0.1:1/v1"')
    cli("run", "--suite", "suite.toml", "-p", "python/a.py:f", "--dry-run")
    assert Path("ran").exists()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("a.py:careful", "write an agent as python/a.py:careful"),
        ("panel", "goes with --with"),
        ("python/a.py", "python/FILE.py:NAME"),
        ("python/missing.py:f", "cannot read"),
        ("python/a.py:carful", "did you mean 'careful'"),
        ("python/broken.py:f", "broken.py raised SyntaxError"),
        ("python/a.py:careful,top_k=1", "unknown python/a.py:careful option"),
    ],
)
def test_an_agent_that_cannot_be_loaded_is_refused(spec, message):
    Path("a.py").write_text("def careful(request): ...")
    Path("broken.py").write_text("def f(")
    with pytest.raises(UsageError, match=message):
        coopbench.run(**GBS, players=spec)
    assert not Path("runs").exists()


def test_a_function_can_be_a_partner_or_take_a_seat():
    run = coopbench.run("gbs", players="bot/random", partners=steady, episodes=1, settings=SHORT, out="a")
    seated = coopbench.run("gbs", seats=[steady, steady, "bot/random"], episodes=1, settings=SHORT, out="b")
    assert [team.players.count("python/steady") for team in (*run.teams, *seated.teams)] == [2, 2]
    assert run.complete and seated.complete
    assert json.loads(Path("a/run.json").read_text())["teams"][0]["command"] is None


@pytest.mark.parametrize("source", ["variable", "file", "server"])
def test_an_agent_that_reads_something_else_never_gets_an_old_score_as_its_own(source, server, monkeypatch):
    def reading(request):
        if source == "server":
            body = json.dumps({"model": "m", "messages": request.messages}).encode()
            with urlopen(f"{server.url}/v1/chat/completions", body) as response:
                return json.load(response)["choices"][0]["message"]["content"]
        return os.environ["GUESS"] if source == "variable" else Path("guess").read_text()

    def run_with(guess, **arguments):
        monkeypatch.setenv("GUESS", guess)
        Path("guess").write_text(guess)
        server.respond = lambda request: completion(guess)
        return coopbench.run(**GBS, players=reading, **arguments)

    runs = {guess: run_with(guess) for guess in ("10", "40")}
    for guess, run in runs.items():
        assert {record.moves[0].reply for record in coopbench.load(run)} == {guess}
    assert len(coopbench.leaderboard(*runs.values()).boards[0].players) == 2
    with pytest.raises(UsageError, match="give it a version="):
        run_with("25", out=runs["10"].folder)


def test_a_stopped_agent_goes_on_and_says_so_but_only_while_its_file_is_unchanged(cli):
    source = "import os\ndef f(request):\n    assert not (request.episode.endswith('2') and os.path.exists('fail'))\n"
    command = "run", *FLAGS, "-p", "python/a.py:f", "--out", "out"
    Path("a.py").write_text(source + "    return '20'")
    Path("fail").touch()
    cli(*command, status=1)
    Path("fail").unlink()
    Path("a.py").write_text(source + "    return '30'")
    assert "holds another python/a.py:f" in cli(*command, status=2).stderr
    Path("a.py").write_text(source + "    return '20'")
    assert "goes on where it stopped, since its source file is unchanged" in cli(*command).stderr
