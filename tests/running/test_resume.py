import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import UsageError
from servers import completion, error
from stock import results, wait_until

SETTINGS = {"games": 3, "max_rounds": 5}


def run(server, out="out", **arguments):
    return coopbench.run(
        "gbs",
        **{"players": server.player(), "partners": "self", "episodes": 12, "settings": SETTINGS, "out": out}
        | arguments,
    )


def flags(server):
    sets = ["--set", "games=3", "--set", "max_rounds=5"]
    return [
        "run",
        "gbs",
        "-p",
        server.player(),
        "--with",
        "self",
        "--episodes",
        "12",
        *sets,
        "--concurrency",
        "4",
        "--out",
        "out",
    ]


def start(server, calls):
    """The run in a process of its own, once it has made so many more calls."""
    goal = len(server.requests) + calls
    process = subprocess.Popen([sys.executable, "-m", "coopbench", *flags(server)], stderr=subprocess.PIPE, text=True)
    wait_until(lambda: len(server.requests) >= goal or process.poll() is not None)
    assert process.poll() is None
    return process


def files(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.json*")}


def test_after_kills_the_run_equals_an_unbroken_one_and_only_calls_in_flight_were_repeated(server, cli):
    unbroken, calls = results(run(server, "unbroken")), len(server.requests)
    server.requests.clear()
    server.delay, rng, kills = 0.01, Random(0), 5
    for _ in range(kills):
        with start(server, rng.randint(1, calls // 7)) as process:
            time.sleep(rng.random() * 0.01)
            process.kill()
    cli(*flags(server))
    assert results("out") == unbroken
    assert calls <= len(server.requests) <= calls + kills * 4
    assert files()["journal.jsonl"] == b""


@pytest.mark.slow
def test_ctrl_c_stops_cleanly_and_a_second_writer_is_refused(server):
    server.delay = 0.05
    with start(server, 10) as process:
        with pytest.raises(UsageError, match="another coopbench is writing"):
            run(server)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 1
    assert said.endswith("Stopped. Every reply so far is saved: run the same command to go on.\n")
    server.delay = 0
    assert results(run(server)) == results(run(server, "unbroken"))


def test_a_full_disk_stops_cleanly_and_the_run_goes_on_later(server, cli, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut .pyc files short, for every later test

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    done = cli(*flags(server), status=1, preexec_fn=small_disk)
    assert "cannot write to out: File too large" in done.stderr
    assert "run the same command" in done.stderr
    assert results(run(server)) == results(run(server, "unbroken"))


def test_more_episodes_and_players_extend_a_run_and_nothing_is_played_twice(server):
    run(server, episodes=2)
    run(server, episodes=3, players=[server.player(options="timeout=9"), server.player("other")])
    assert len({json.dumps(request) for request in server.requests}) == len(server.requests)
    assert [player.finished for player in coopbench.leaderboard("out").boards[0].players] == [3, 3]


def test_a_changed_protocol_or_player_is_refused_with_the_difference(server):
    run(server, episodes=1)
    before = files()
    with pytest.raises(UsageError, match="max_rounds is 6, not 5"):
        run(server, settings=SETTINGS | {"max_rounds": 6})
    with pytest.raises(UsageError, match="seed is 1, not 0"):
        run(server, seed=1)
    with pytest.raises(UsageError, match=r"temperature is 0\.5, not unset"):
        run(server, players=server.player(options="temperature=0.5"))
    assert files() == before


@pytest.fixture
def halfway(server):
    server.respond = lambda request: error(401, "no") if len(server.requests) > 110 else server.answer(request)
    run(server, episodes=4, concurrency=2)
    server.respond = server.answer
    assert files()["journal.jsonl"] and files()["episodes.jsonl"]
    return files()


@pytest.mark.slow
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["journal.jsonl", "episodes.jsonl"]), st.integers(1, 150))
def test_a_torn_last_line_is_mended(server, halfway, name, lost):
    for each, content in halfway.items():
        Path("out", each).write_bytes(content[:-lost] if each == name else content)
    assert results(run(server, episodes=4)) == results(run(server, "unbroken", episodes=4))
    assert coopbench.verify("out").ok


@pytest.mark.parametrize("name", ["journal.jsonl", "episodes.jsonl"])
def test_damage_elsewhere_is_reported_with_its_line_and_nothing_is_overwritten(server, halfway, name):
    first, rest = halfway[name].split(b"\n", 1)
    Path("out", name).write_bytes(first + b"\n" + first[:40] + b"\n" + rest + b'{"torn')
    before = files()
    with pytest.raises(UsageError, match=f"{name}, line 2 is damaged"):
        run(server)
    assert files() == before


def test_the_journal_stays_short_in_a_long_run(server, monkeypatch):
    monkeypatch.setattr("coopbench.store.writer.DEAD_LINES", 50)
    lengths = []
    run(server, concurrency=1, progress=lambda *_: lengths.append(files()["journal.jsonl"].count(b"\n")))
    assert max(lengths) < 100 < len(server.requests) / 4


def test_awkward_text_is_stored_whole_on_one_line(server):
    text = "\u2028\x85\x00\x1b[2J" + "x" * 1_000_000
    server.respond = lambda request: completion(text + "\ud800")
    coopbench.run("codenames", seats=[server.player()] * 2, episodes=1, out="out")
    assert len(Path("out/episodes.jsonl").read_text("utf-8").splitlines()) == 1
    assert next(coopbench.load("out")).moves[0].reply == text + "\ufffd"
    assert coopbench.verify("out").ok


def test_a_record_grows_linearly_with_its_moves():
    def size(games):
        settings = {"group_size": 17, "games": games}
        (record,) = coopbench.load(coopbench.run("gbs", seats=["bot/random"] * 17, episodes=1, settings=settings))
        assert len(record.moves) == 17 * 10 * games
        return len(record.model_dump_json())

    assert size(10) < 2 * size(5)


def test_a_player_that_stopped_before_its_first_reply_can_be_corrected(server, caplog):
    server.respond = lambda request: (
        error(404, "no") if request["model"] == "typo" or "top_p" in request else server.answer(request)
    )
    assert not run(server, players=[server.player("typo"), server.player(options="top_p=0.5")], episodes=1).complete
    assert run(server, episodes=1).complete
    assert "local/typo never replied" in caplog.text
    assert [player.name for player in coopbench.leaderboard("out").boards[0].players] == ["local/m"]
    assert coopbench.verify("out").ok
