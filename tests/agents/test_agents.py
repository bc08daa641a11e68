import asyncio
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import coopbench
from coopbench import Agent, Reply, Usage, UsageError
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


SOURCE = """
import argparse, functools
import numpy, pydantic
import lib.near, tools
from tools import Table

PROMPTS = {"a": ["be kind"], "b": {"x", "y", "z"}}
WEIGHTS = numpy.zeros((50_000, 4))
WEIGHTS[:, 1:] = 1
TABLE = Table(5)
ARGS = argparse.Namespace(model="small")
seed = 1

class Config(pydantic.BaseModel):
    guess: int = 10

    @functools.cached_property
    def twice(self):
        return 2 * self.guess

@functools.cache
def helper():
    return 20

def make(step):
    def agent(request, bias=0):
        from lib.late import N
        return helper() + step + bias, PROMPTS, tools.offset(), WEIGHTS, TABLE, ARGS, Config(), lib.near.N, request.seed
    return agent

agent = make(1)
"""
TOOLS = "def offset():\n    return 2\n\nclass Table:\n    def __init__(self, size):\n        self.size = size\n"


def revision(agents=SOURCE, tools=TOOLS, near="N = 0", late="N = 0"):
    Path("lib").mkdir(exist_ok=True)
    for name, source in {"agents": agents, "tools": tools, "lib/near": near, "lib/late": late}.items():
        Path(f"{name}.py").write_text(source)
    program = "import agents; from coopbench.agents.fingerprint import fingerprints; print(fingerprints(agents.agent))"
    return subprocess.run([sys.executable, "-Bc", program], check=True, capture_output=True, text=True).stdout


def test_any_change_to_what_an_agent_does_makes_it_another_and_no_other_change_does():
    edits = [("be kind", "be cruel"), ("return 20", "return 21"), ("make(1)", "make(2)"), ("bias=0", "bias=1")]
    edits += [("1:] = 1", "1:] = 2"), ("Table(5)", "Table(6)"), ("+ step", "- step"), ("small", "large")]
    edits += [("int = 10", "int = 11"), ("2 * self", "3 * self")]
    changed = [revision(SOURCE.replace(*edit)) for edit in edits]
    changed += [revision(tools=TOOLS.replace("2", "3")), revision(late="N = 1")]
    assert len({revision(), *changed}) == 1 + len(changed)
    assert revision("# a comment\n\n" + SOURCE.replace("seed = 1", "seed = 2")) == revision()
    early = SOURCE.replace("from lib.late import N", "pass")
    assert revision(early) != revision(early, near="N = 1")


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


def test_what_an_agent_changes_by_playing_does_not_make_it_another_but_new_weights_do():
    import torch

    calls, model = [], torch.nn.Linear(2, 2)

    def counting(request):
        calls.append(model.in_features)
        return "25"

    coopbench.run(**GBS, players=counting, out="out")
    made = len(calls)
    assert coopbench.run(**GBS, players=counting, out="out").complete and len(calls) == made
    torch.nn.init.zeros_(model.weight)
    with pytest.raises(UsageError, match="holds another"):
        coopbench.run(**GBS, players=counting, out="out")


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


READER = """
import pathlib, requests

client = requests.Session()
client.max_redirects = 3

async def later(request):
    return now(request)

def now(request):
    with open("calls.log", "a") as log:
        log.write("called\\n")
    pathlib.Path("calls.log").read_text()
    assert client
    return pathlib.Path("number.txt").read_text()
"""


@pytest.mark.parametrize("function", ["now", "later"])
def test_an_agent_whose_file_or_client_has_changed_is_another(cli, function):
    def run(options="", out="out", status=0):
        flags = ["--episodes", 1, "--set", "games=1", "--out", out]
        return cli("run", "gbs", "-p", f"python/reader.py:{function},{options}", *flags, status=status).stderr

    Path("reader.py").write_text(READER)
    Path("number.txt").write_text("25")
    run()
    run("version=1", "versioned")
    Path("calls.log").write_text("")
    run()
    Path("reader.py").write_text(READER.replace("= 3", "= 4"))
    assert "the settings of an object that it uses have changed" in run(status=2)
    Path("reader.py").write_text(READER)
    Path("number.txt").write_text("30")
    assert "number.txt, which it reads, has changed" in run(status=2)
    run("version=1", "versioned")
    run(out="other")
    assert len(coopbench.leaderboard("out", "other").boards[0].players) == 2
