"""Replies take turns of the event loop, the long ones more, so a busy machine sees the same order of events."""

import asyncio
import json
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import Backend, Player, Registry, Reply, Usage
from servers import HANG, completion, error
from stock import GAMES, toy

SHORT, LONG = 20, 2000
PRICE = (1, 10)
LONG_CALL = (100 * PRICE[0] + LONG * PRICE[1]) / 1e6
LENGTHS = {
    "either, evenly": lambda rng, call: rng.choice([SHORT, LONG]),
    "seldom long": lambda rng, call: LONG if rng.random() < 0.05 else SHORT,
    "short only at first": lambda rng, call: SHORT if call < 2 else LONG,
    "short for a long time": lambda rng, call: SHORT if call < 300 else LONG,
    "anything between": lambda rng, call: round(SHORT * 100 ** rng.random()),
}


class Billing(Player):
    def __init__(self, length, seed, priced=True):
        self.length, self.rng = length, Random(seed)
        self.price, self.reports_cost = (PRICE, False) if priced else (None, True)
        self.bill = self.calls = self.in_flight = self.most_in_flight = 0

    async def reply(self, request):
        self.calls += 1
        written = self.length(self.rng, self.calls)
        cost = (100 * PRICE[0] + written * PRICE[1]) / 1e6
        self.bill += cost
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        for _ in range(2 + written // 50):
            await asyncio.sleep(0)
        self.in_flight -= 1
        return Reply(text="50", usage=Usage(input_tokens=100, output_tokens=written, cost=None if self.price else cost))


def run(player, max_cost, concurrency, out, options=""):
    registry = Registry(toy(), Backend(name="billing", summary="", connect=lambda *_: player))
    arguments = {"role": "namer", "episodes": 700, "max_cost": max_cost, "concurrency": concurrency, "out": out}
    return coopbench.run("toy", players=f"billing/m,{options}", registry=registry, **arguments)


@pytest.mark.parametrize("concurrency", [16, 256])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_a_limit_is_passed_by_one_call_at_most_though_lengths_vary_a_hundredfold(lengths, concurrency):
    for seed in range(4):
        player = Billing(LENGTHS[lengths], seed, priced=seed > 0)
        assert not run(player, 20 * LONG_CALL, concurrency, f"out{seed}").complete
        assert 20 * LONG_CALL <= player.bill + 1e-9 <= 21 * LONG_CALL + 2e-9


def test_with_max_tokens_the_limit_holds_at_any_spread():
    player = Billing(lambda rng, call: 1 if call < 300 else LONG, 0)
    run(player, 5 * LONG_CALL, 256, "out", f"max_tokens={LONG}")
    assert player.bill <= 6 * LONG_CALL


def test_a_generous_limit_leaves_as_many_calls_in_flight():
    player = Billing(LENGTHS["either, evenly"], 0)
    assert run(player, 2000 * LONG_CALL, 256, "out").complete
    assert player.most_in_flight == 256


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


def test_a_dry_run_needs_no_key_and_gives_dollars(cli):
    printed = cli("run", "codenames", "-p", "openai/gpt-4o-mini", "--dry-run").stdout
    assert "Expect about 600 calls" in printed
    assert "for $0.02.\nThat is for a competent model that only answers. Reasoning is extra" in printed


def test_a_dry_run_of_several_games_says_what_each_costs(cli):
    printed = cli("run", "codenames", "gbs", "-p", "openai/gpt-4o-mini", "--dry-run").stdout
    (line,) = (line for line in printed.splitlines() if line.startswith("codenames   600 calls, "))
    assert line.endswith("for $0.02")


def test_a_paid_run_gives_its_estimate_and_its_spending(cli, server):
    said = cli("run", "codenames", "-p", server.player(options="price_in=1000,price_out=10000"), "--episodes", 1).stderr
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
        (completion(""), "were empty"),
        (completion("Hello!"), "held no legal move"),
        (completion("I", "length"), "were cut off"),
    ],
)
def test_a_player_whose_replies_are_nearly_all_bad_gets_an_early_warning_and_a_note(server, caplog, response, cause):
    server.respond = lambda request: response
    run = guess(server, episodes=20, concurrency=1)
    assert f"10 of its 10 replies were no move. Most {cause}" in caplog.text
    assert f"40 of its 40 replies were no move. Most {cause}" in coopbench.leaderboard(run).boards[0].notes[0]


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
