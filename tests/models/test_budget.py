"""Replies take turns of the event loop, the long ones more, so a busy machine sees the same order of events."""

import asyncio
import itertools
import json
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import Backend, Player, ProviderError, Registry, Reply, Usage
from servers import DROP, HANG, completion, counted, error, legal_move
from stock import GAMES, toy, wait_until

SHORT, LONG = 30, 30_000
PRICE = (1, 10)
LONG_CALL = (100 * PRICE[0] + LONG * PRICE[1]) / 1e6
LENGTHS = {
    "either, evenly": lambda rng, call: rng.choice([SHORT, LONG]),
    "seldom long": lambda rng, call: LONG if rng.random() < 0.05 else SHORT,
    "short for a long time": lambda rng, call: SHORT if call < 300 else LONG,
    "anything between": lambda rng, call: round(SHORT * 1000 ** rng.random()),
}


class Billing(Player):
    def __init__(self, length, seed, priced=True, lost=0):
        self.length, self.rng, self.lost = length, Random(seed), lost
        self.price, self.reports_cost = (PRICE, False) if priced else (None, True)
        self.bill = self.calls = self.in_flight = self.most_in_flight = 0

    async def reply(self, request):
        self.calls += 1
        written = self.length(self.rng, self.calls)
        cost = (100 * PRICE[0] + written * PRICE[1]) / 1e6
        self.bill += cost
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        for _ in range(2 + written // 1000):
            await asyncio.sleep(0)
        self.in_flight -= 1
        if self.rng.random() < self.lost:
            raise ProviderError("lost", "stop_episode", usage=Usage())
        return Reply(text="50", usage=Usage(input_tokens=100, output_tokens=written, cost=None if self.price else cost))


def run(player, max_cost, concurrency, out, options=""):
    registry = Registry(toy(), Backend(name="billing", summary="", connect=lambda *_: player))
    arguments = {"role": "namer", "episodes": 700, "max_cost": max_cost, "concurrency": concurrency, "out": out}
    return coopbench.run("toy", players=f"billing/m,{options}", registry=registry, **arguments)


@pytest.mark.slow
@pytest.mark.parametrize("concurrency", [16, 256])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_a_limit_is_passed_by_one_call_at_most_though_lengths_vary_a_thousandfold(lengths, concurrency):
    for seed in (0, 1, 3, 4):
        player = Billing(LENGTHS[lengths], seed, priced=seed % 3 > 0, lost=0.2 * (seed > 2))
        assert not run(player, 20 * LONG_CALL, concurrency, f"out{seed}").complete
        assert player.bill <= 21 * LONG_CALL + 1e-9
        assert player.lost or player.bill >= 20 * LONG_CALL - 1e-9


def test_with_max_tokens_a_tight_limit_leaves_more_calls_in_flight_as_the_warning_says(caplog):
    slow, quick = Billing(lambda rng, call: SHORT, 0), Billing(lambda rng, call: SHORT, 0)
    assert run(slow, 3, 64, "slow").complete
    assert "allows 3 at a time. To go faster, raise --max-cost, or set max_tokens" in caplog.text
    assert run(quick, 3, 64, "quick", "max_tokens=1000").complete
    assert slow.most_in_flight == 3 and quick.most_in_flight > 40


def test_a_limit_of_a_hundred_times_the_bill_leaves_as_many_calls_in_flight():
    free, limited = Billing(LENGTHS["anything between"], 0), Billing(LENGTHS["anything between"], 0)
    run(free, None, 256, "free")
    assert run(limited, 100 * free.bill, 256, "limited").complete
    assert limited.most_in_flight == free.most_in_flight == 256


def guess(server, options="price_in=1000,price_out=10000", **arguments):
    """0.20 a call."""
    arguments = {"role": "guesser", "partners": "bot/anchor-a", "episodes": 50, "out": "out"} | arguments
    return coopbench.run("codenames", players=server.player(options=options), **arguments)


def test_calls_that_gave_no_move_count_and_still_count_after_a_resume(server):
    server.respond = lambda request: completion(None, "content_filter")
    for _ in range(2):
        guess(server, max_cost=1.1)
        assert len(server.requests) == 6


def test_calls_made_without_prices_are_priced_later_or_warned_of(server, caplog):
    guess(server, options="", episodes=4)
    guess(server, max_cost=1.1)
    assert (len(server.requests), caplog.text.count("cannot count")) == (6, 0)
    coopbench.run("codenames", players=server.player("other", "price_in=1,price_out=1"), max_cost=0, out="out")
    assert "--max-cost cannot count 4 earlier calls of local/m" in caplog.text


def test_a_dry_run_needs_no_key_and_has_a_row_for_each_game_and_player_and_the_cost_of_reasoning(cli):
    printed = cli("run", "codenames", "gbs", "-p", "openai/gpt-4o-mini", "-p", "openai/gpt-5", "--dry-run").stdout
    assert re.search(r"\ncodenames +16 +800 +0 +800 +[\d,]+ +\$0.\d\d\n", printed)
    plain, reasoning = re.findall(r"\nopenai/gpt-5 +(.*)", printed)
    calls, cost = (float(each.strip("$").replace(",", "")) for each in plain.split()[::3])
    costs = [float(each.strip("$").replace(",", "")) for each in reasoning.split()]
    assert costs == pytest.approx([cost + calls * length * 10 / 1e6 for length in (500, 2000, 8000)], abs=0.02)


def reasoner(server):
    """It thinks for longer in some games than in others, and a tenfold longer on some moves."""

    def respond(request):
        text = json.dumps(request["messages"])
        written = round((3000 if "Hanabi" in text else 500) * 10 ** Random(text).random())
        server.bill += (len(text) // 4 + 10 * written) / 1e6
        return counted(server.answer(request), len(text) // 4, written)

    server.respond, server.bill = respond, 0
    return server.player(options="price_in=1,price_out=10")


@pytest.mark.slow
@pytest.mark.parametrize("first", ["codenames", "hanabi"])
def test_the_rest_of_a_run_is_priced_from_the_players_own_calls(server, first):
    arguments = {"players": reasoner(server), "out": "out"}
    coopbench.run(first, episodes=24, **arguments)
    planned = coopbench.run(first, episodes=72, dry_run=True, **arguments)
    assert planned.spent == pytest.approx(server.bill)
    coopbench.run(first, episodes=72, **arguments)
    assert sum(team.estimate.cost for team in planned.teams) == pytest.approx(server.bill - planned.spent, rel=0.25)
    assert all(
        team.estimate.output_tokens > 500 * team.estimate.calls
        for team in coopbench.run("gbs", dry_run=True, **arguments).teams
    )


@pytest.mark.slow
def test_a_run_that_its_limit_stops_is_a_smaller_one_of_all_its_games_and_players(server):
    player = reasoner(server) + ",max_tokens=30000"
    players = [f"{player},name=one", f"{player},name=two,temperature=0.5"]
    arguments = {"players": players, "episodes": 40, "settings": {"games": 2}}
    games = ["codenames", "gbs", "hanabi"]
    coopbench.run(games, **arguments, out="whole")
    limit = server.bill / 3
    for concurrency in (16, 256):
        run = coopbench.run(games, **arguments, max_cost=limit, concurrency=concurrency, out=f"part{concurrency}")
        results = coopbench.leaderboard(run)
        (overall,) = results.overall
        assert (overall.partial, list(overall.protocols)) == (True, games)
        assert [player.rank for player in overall.players] == [1, 1]
        assert min(board.differences[0].instances for board in results.boards) >= 2
        (command,) = {note for board in results.boards for note in board.notes if note.startswith("To finish")}
        assert "--max-cost" in command


def test_cached_tokens_are_billed_at_the_users_own_price(server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 600}}
    server.respond = lambda request: (200, server.answer(request)[1] | {"usage": usage})
    run = guess(server, "price_in=10,price_out=100,price_cached=1")
    assert run.spent == pytest.approx(len(server.requests) * (400 * 10 + 600 * 1 + 10 * 100) / 1e6)


def test_a_run_says_at_its_start_what_the_folder_has_used_of_the_limit(cli, server):
    def said(model):
        player = server.player(model, "price_in=1000,price_out=10000,any_model=true")
        return cli("run", "codenames", "-p", player, "--episodes", 1, "--max-cost", 5000, "--out", "out").stderr

    assert "also counts" not in said("first")
    assert f"--max-cost also counts the ${0.2 * len(server.requests):.2f} that" in said("second")


def test_a_paid_run_gives_its_estimate_and_its_spending(cli, server):
    said = cli("run", "codenames", "-p", server.player(options="price_in=1000,price_out=10000"), "--episodes", 3).stderr
    assert said.startswith("Expect about 6 calls")
    assert "Spent $1.2000, after 6 of 6 episodes." in said


@pytest.mark.parametrize("game", GAMES)
def test_the_estimate_of_input_tokens_is_near_a_real_tokenizers_count(game):
    import litellm

    class Competent(Player):
        async def reply(self, request):
            text = f"Answer: {(real.stand_in or real.bots['anchor-c'])(request.view, Random(request.seed + 1))}"
            return Reply(text=text, usage=Usage(input_tokens=litellm.token_counter("gpt-4", messages=request.messages)))

    registry = Registry(Backend(name="competent", summary="", connect=lambda *_: Competent()))
    real, arguments = registry.games[game], {"players": "competent/m", "episodes": 15, "registry": registry}
    estimate = sum(team.estimate.input_tokens for team in coopbench.run(game, dry_run=True, **arguments).teams)
    run = coopbench.run(game, **arguments)
    used = sum(move.usage.input_tokens for record in coopbench.load(run) for move in record.moves if move.usage)
    assert estimate == pytest.approx(used, rel=0.3)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (completion("Hello!"), "could not be read"),
        (completion("I", "length"), "were cut off"),
    ],
)
def test_a_player_whose_replies_are_nearly_all_bad_gets_an_early_warning_and_a_note(server, caplog, response, cause):
    server.respond = lambda request: response
    run = guess(server, "max_tokens=10", episodes=20, concurrency=1)
    assert f"10 of its 10 replies were no move. Most of those {cause}" in caplog.text
    assert f"40 of its 40 replies were no move. Most of those {cause}" in coopbench.leaderboard(run).boards[0].notes[0]


def test_no_file_or_log_holds_a_key_that_a_server_echoes(server, monkeypatch, caplog):
    key = "sk-Ab/cd+0123456789=="
    monkeypatch.setenv("MY_KEY", key)
    escaped = [
        json.dumps(key).replace("/", "\\/"),
        key.replace("+", "%2B").replace("/", "%2F"),
        key.replace("=", "\\u003d"),
    ]
    replies = iter(
        [completion(f"Hello {key}", reasoning_content=key), error(400, key), *((400, each) for each in escaped)]
    )
    server.respond = lambda request: next(replies)
    guess(server, options="api_key_env=MY_KEY", episodes=4, concurrency=1)
    written = caplog.text + "".join(path.read_text() for path in Path("out").iterdir())
    assert written.count("$MY_KEY") >= 6
    assert "0123456789" not in written


def test_a_call_that_timed_out_counts_at_its_full_length_after_a_resume_too(server):
    server.respond = lambda request: HANG
    for _ in range(2):
        guess(server, "price_in=0,price_out=100,max_tokens=2000,timeout=0.5", max_cost=0.5)
        assert len(server.requests) == 3


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["local", "openai"])
@pytest.mark.parametrize(
    ("response", "is_counted"),
    [
        (DROP, True),
        ((504, "<html>Gateway time-out</html>"), True),
        (error(500, "oops"), True),
        ((200, '{"choi'), True),
        (counted(completion(None, "content_filter"), 0, 0), True),
        (error(400, "blocked by our content management policy"), True),
        (error(503, "busy"), False),
        (error(429, "slow down"), False),
    ],
)
def test_a_call_without_an_answer_counts_as_its_most_unless_it_was_turned_away(
    server, monkeypatch, quick_retries, backend, response, is_counted
):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    server.respond = lambda request: response
    player = server.player(options="price_in=0,price_out=100,max_tokens=2000,attempts=4", backend=backend)
    for _ in range(2):
        run = coopbench.run("codenames", players=player, role="guesser", max_cost=0.5, concurrency=1, out="out")
    assert (run.spent, len(server.requests) == 3) == (pytest.approx(0.6 if is_counted else 0), is_counted)


def started(server, *flags, **options):
    """A command with four calls of at most 0.20 in flight."""
    player = server.player(options="price_in=0,price_out=100,max_tokens=2000")
    arguments = ["run", "codenames", "-p", player, "--role", "guesser", "--concurrency", "4", "--out", "out", *flags]
    command = [sys.executable, "-m", "coopbench", *arguments]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, **options)
    wait_until(lambda: len(server.requests) >= 4 or process.poll() is not None)
    return process, lambda: coopbench.run("codenames", players=player, role="guesser", max_cost=0, out="out").spent


@pytest.mark.slow
@pytest.mark.parametrize("signals", [[signal.SIGKILL], [signal.SIGINT, signal.SIGINT]], ids=["kill", "Ctrl-C twice"])
def test_the_calls_in_flight_when_a_command_ends_count_as_their_most(server, signals):
    server.delay = 60
    process, spent = started(server, "--max-cost", "500")
    for each in signals:
        process.send_signal(each)
        while each == signal.SIGINT and (line := process.stderr.readline()) and "waiting for 4 paid" not in line:
            pass
    process.communicate()
    assert [spent(), spent()] == pytest.approx([0.8, 0.8])
    assert not Path("out/sent.jsonl").exists()


@pytest.mark.slow
def test_under_a_limit_one_ctrl_c_keeps_the_replies_in_flight(server):
    server.delay = 2
    process, spent = started(server, "--max-cost", "500")
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert (len(server.requests), len(list(coopbench.load("out"))), spent()) == (4, 4, pytest.approx(0.004))


@pytest.mark.slow
def test_a_full_disk_says_how_many_calls_will_be_made_again(server, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut .pyc files short, for every later test
    server.delay = 0.05
    numbers = itertools.count(1)

    def respond(request):
        """The write that fails must be a reply's. A record's can fail at a moment when no call is in flight."""
        thoughts = "Let me think. " * 4_000 if next(numbers) == 6 else ""
        return completion(f"{thoughts}\n{legal_move(request)}")

    server.respond = respond
    process, _ = started(server, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)))
    said = process.communicate()[1]
    lost = int(re.search(r"The replies to (\d+) calls could not be saved", said)[1])
    assert "Every reply is saved" not in said
    server.delay = 0
    player = server.player(options="price_in=0,price_out=100,max_tokens=2000")
    assert coopbench.run("codenames", players=player, role="guesser", out="out").complete
    assert 0 < len(server.requests) - 200 <= lost <= 4


def test_a_server_that_leaves_reasoning_out_of_max_tokens_passes_the_limit_by_one_call_at_most():
    player = Billing(lambda rng, call: LONG, 0)
    run(player, 3 * LONG_CALL, 16, "out", "max_tokens=1000")
    assert player.calls <= 4


def test_a_server_whose_streams_have_no_usage_still_finishes_under_a_limit(server):
    server.streams = True
    server.respond = lambda request: completion(legal_move(request), usage=not request.get("stream"))
    assert guess(server, "price_in=2,price_out=10,extra.stream=true", max_cost=5).complete
