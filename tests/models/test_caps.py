"""A run lives within its limit: the caps that keep each call's worst cost small, and the signals that end a run."""

import asyncio
import signal
import subprocess
import sys
import time
from random import Random

import pytest

import coopbench
from coopbench import Backend, Player, ProviderError, Registry, Reply, Usage
from servers import completion, counted, error, legal_move
from stock import toy, wait_until

LONG = 30_000
LONG_CALL = (100 + 10 * LONG) / 1e6
LENGTHS = {
    "lognormal": lambda rng: min(LONG, round(rng.lognormvariate(6.5, 1.2))),
    "anything between": lambda rng: round(30 * 1000 ** rng.random()),
    "seldom long": lambda rng: LONG if rng.random() < 0.05 else 30,
    "bare answers": lambda rng: 4,
}


class Capped(Player):
    """It costs $1 and $10 a million. Long replies take more turns of the loop, so they come last."""

    price, lowest_cap = (1, 10), 1

    def __init__(self, length, is_lost=lambda calls, written: False, keeps=True, text="50"):
        self.length, self.is_lost, self.keeps, self.text = length, is_lost, keeps, text
        self.bill = self.calls = 0
        self.episodes = set()

    async def reply(self, request):
        self.calls += 1
        self.episodes.add(request.episode)
        wanted = self.length(Random(request.seed))
        written = min(wanted, request.cap) if request.cap and self.keeps else wanted
        self.bill += (1000 + 10 * written) / 1e6
        is_lost = self.is_lost(self.calls, written)
        for _ in range(2 + written // 1000):
            await asyncio.sleep(0)
        if is_lost:
            raise ProviderError("dropped", usage=Usage())
        used = Usage(input_tokens=1000, output_tokens=written)
        return Reply(text=self.text[: 1 if written < wanted else None], cut_off=written < wanted, usage=used)


def play(player, out, game="toy", **arguments):
    registry = Registry(toy(), Backend(name="capped", summary="", connect=lambda *_: player))
    arguments = ({"role": "namer", "episodes": 1500} if game == "toy" else {}) | arguments
    return coopbench.run(game, players="capped/m", registry=registry, out=out, **arguments)


@pytest.mark.slow
@pytest.mark.parametrize("lengths", LENGTHS)
def test_a_quarter_above_the_bill_is_enough_though_one_call_in_200_is_dropped(lengths, quick_retries):
    free = Capped(LENGTHS[lengths])
    play(free, "free")
    run = play(Capped(LENGTHS[lengths], lambda calls, _: calls % 200 == 0), "limited", max_cost=1.25 * free.bill)
    assert run.complete
    assert {(record.score, len(record.moves)) for record in coopbench.load(run)} == {(0.5, 1)}


@pytest.mark.slow
@pytest.mark.parametrize("keeps", [True, False], ids=["keeps to caps", "ignores them"])
@pytest.mark.parametrize("concurrency", [16, 256])
def test_a_server_that_loses_every_long_reply_passes_the_limit_by_one_call_at_most(keeps, concurrency, quick_retries):
    def length(rng):
        return LONG if player.calls > 200 and rng.random() < 0.5 else 30

    player = Capped(length, lambda _, written: written > 1000, keeps)
    assert not play(player, "out", max_cost=20 * LONG_CALL, concurrency=concurrency).complete
    assert player.bill <= 21 * LONG_CALL + 1e-3


def test_the_money_buys_whole_episodes_at_any_concurrency():
    player = Capped(lambda rng: 20_000, text="25")
    run = play(player, "out", "gbs", episodes=300, max_cost=30, concurrency=256)
    moves = sum(bool(move.usage) for record in coopbench.load(run) for move in record.moves)
    assert moves * 0.201 > 20 and player.bill < 30.21


def guess(server, options="", **arguments):
    player = server.player(options=f"price_in=1,price_out=10,{options}")
    return coopbench.run("codenames", players=player, role="guesser", out="out", **{"episodes": 20} | arguments)


@pytest.mark.parametrize("ending", ["length", "stop"])
def test_a_reply_that_our_cap_cuts_is_never_played_whatever_the_server_calls_it(server, ending):
    def respond(request):
        cap = request.get("max_tokens", LONG)
        return counted(server.answer(request), 100, 9000) if cap > 9000 else counted(completion("I", ending), 100, cap)

    server.respond = respond
    run = guess(server, max_cost=10)
    assert run.complete
    assert {move.status for record in coopbench.load(run) for move in record.moves} == {"ok"}


def test_a_server_that_refuses_our_cap_is_asked_without_one(server):
    refusal = error(400, "Unsupported parameter: 'max_tokens'")
    server.respond = lambda request: refusal if "max_tokens" in request else server.answer(request)
    assert guess(server, max_cost=10, concurrency=1).complete
    assert len(server.requests) == 20 + 2


@pytest.mark.parametrize(("options", "limit"), [("", None), ("max_tokens=2000", 10)])
def test_no_cap_is_sent_without_a_limit_or_below_a_small_max_tokens(server, options, limit):
    guess(server, options, max_cost=limit)
    assert {request.get("max_tokens") for request in server.requests} == {2000 if options else None}


def stalled_after(server, replies):
    """A command with no limit, whose four calls after so many take a second or two."""

    def respond(request):
        server.delay = 0 if len(server.requests) <= replies else 1.5
        return completion(legal_move(request))

    server.respond = respond
    flags = ["--role", "guesser", "--episodes", "20", "--concurrency", "4", "--out", "out"]
    player = server.player(options="price_in=1,price_out=10")
    command = [sys.executable, "-m", "coopbench", "run", "codenames", "-p", player, *flags]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    wait_until(lambda: len(server.requests) > replies and server.in_flight == 4)
    time.sleep(0.1)
    return process


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_sigterm_wait_for_the_calls_in_flight_with_no_limit_too(server, how):
    process = stalled_after(server, 4)
    process.send_signal(how)
    assert "run the same command to go on" in process.communicate(timeout=60)[1]
    server.respond, server.delay = server.answer, 0
    assert (guess(server).spent, len(server.requests)) == (pytest.approx(20 * 0.0002), 20)


def test_a_call_that_a_kill_has_lost_counts_as_the_dearest_so_far(server):
    process = stalled_after(server, 12)
    process.kill()
    process.communicate(timeout=60)
    server.respond, server.delay = server.answer, 0
    run = guess(server, max_cost=0.01)
    assert (run.complete, run.spent) == (True, pytest.approx(24 * 0.0002))
