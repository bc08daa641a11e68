"""Plugins that break their contracts, and surroundings that change under a run."""

import resource
import shutil
from pathlib import Path

import pytest

import coopbench
from coopbench import Analysis, Backend, Player, Registry, Reply, Table, UsageError, Validator
from stock import results


class Odd(Player):
    def __init__(self, returned):
        self.returned = returned

    async def reply(self, request):
        return self.returned

    async def close(self):
        raise RuntimeError("stuck")


def with_backend(returned):
    registry = Registry(Backend(name="odd", summary="", connect=lambda *_: Odd(returned)))
    return coopbench.run("gbs", players="odd/m", episodes=2, registry=registry)


@pytest.mark.parametrize("returned", ["25", None])
def test_a_back_end_that_returns_no_reply_is_named_once(returned):
    name = type(returned).__name__
    assert with_backend(returned).unfinished == {f"odd/m stopped: its back end returned a {name}, not a Reply": 2}


def test_a_back_end_that_cannot_close_costs_no_episode(caplog):
    assert with_backend(Reply(text="25")).complete
    assert caplog.text.count("odd/m: its back end's close() raised RuntimeError('stuck')") == 1


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("reject", [lambda words: dict.fromkeys(words, True), lambda words: None, lambda words: 1 / 0])
def test_a_validator_that_gives_no_verdict_is_named_once(reject, remote):
    registry = Registry(Validator(name="odd", summary="", connect=lambda language: reject, remote=remote))
    run = coopbench.run("wordsync", players="bot/random", episodes=2, settings={"validator": "odd"}, registry=registry)
    ((reason, episodes),) = run.unfinished.items()
    assert (reason.startswith("the validator odd stopped"), episodes) == (True, 2)


def test_an_analysis_with_a_ragged_table_is_named(bots_run):
    table = Table(title="Odd", columns=("a", "b"), rows=[(1,), (1, 2, 3)])
    registry = Registry(Analysis(name="odd", game="gbs", analyse=lambda *_: [table]))
    assert "The analysis odd failed" in coopbench.render(bots_run, analyses=True, registry=registry)


def guess(server, out="out", **arguments):
    return coopbench.run(
        "codenames", players=server.player(), role="guesser", episodes=20, concurrency=2, out=out, **arguments
    )


@pytest.mark.parametrize("name", ["episodes.jsonl", "journal.jsonl"])
def test_a_file_replaced_during_a_run_stops_it_and_the_next_goes_on(server, name):
    def stash_and_pop(done, planned):
        if done == 5:
            shutil.move(shutil.copy(Path("out", name), "stash"), Path("out", name))

    assert "another program changed or replaced" in "".join(guess(server, progress=stash_and_pop).unfinished)
    assert len(server.requests) < 10
    assert results(guess(server)) == results(guess(server, "unbroken"))


def test_deleting_the_lock_lets_no_second_writer_in(server):
    refusals = []

    def intrude(done, planned):
        if done == 5:
            Path("out/.lock").unlink()
            with pytest.raises(UsageError, match="another coopbench is writing") as raised:
                guess(server)
            refusals.append(raised)

    assert guess(server, progress=intrude).complete
    assert len(refusals) == 1


def test_records_with_cr_for_line_ends_are_refused_and_not_paid_for_again(server):
    path = guess(server).folder / "episodes.jsonl"
    path.write_bytes(damaged := path.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(UsageError, match="line 1 has CR for line ends"):
        guess(server)
    assert (len(server.requests), path.read_bytes()) == (20, damaged)
    assert "has CR for line ends" in coopbench.verify("out").problems[0]


def test_no_more_calls_are_in_flight_than_files_may_be_open(server, cli):
    server.delay = 0.2
    flags = ["codenames", "-p", server.player(), "--role", "guesser", "--concurrency", 4096]
    done = cli("run", *flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)))
    assert "so 100 calls will be in flight" in done.stderr
    assert (len(server.requests), max(server.loads) <= 100) == (200, True)


@pytest.mark.parametrize("suite", ["a = " + "[" * 5000 + "]" * 5000, "set." + "a." * 3000 + "b = 1"])
def test_a_deeply_nested_suite_is_refused(suite):
    Path("suite.toml").write_text(suite)
    with pytest.raises(UsageError, match="nested"):
        coopbench.run(suite="suite.toml")


def test_an_endless_file_is_refused():
    with pytest.raises(UsageError, match="larger than the limit"):
        coopbench.run("codenames", settings={"words": "/dev/zero"})


def test_a_name_is_no_formula_whichever_separator_the_csv_is_opened_with():
    run = coopbench.run("gbs", players="bot/random,name=x;=1+1;", episodes=1)
    for text in coopbench.render(run, format="csv"), "".join(coopbench.export(run, format="csv")):
        assert "x;'=1+1;" in text
        assert ";=" not in text
