import asyncio
import json
import signal
import time
from datetime import UTC, date, datetime
from email.utils import formatdate
from pathlib import Path
from random import Random

import pytest

import coopbench
from servers import DROP, HANG, completion, error, legal_move
from stock import GAMES, SHORT, results, standing

pytestmark = pytest.mark.usefixtures("quick_retries")
KEY = "sk-test-0123456789abcdef"


@pytest.fixture(params=["local", "openai"])
def player(request, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return lambda options="", model="m": server.player(
        model, f"api_key_env=OPENAI_API_KEY,name={model},{options}", request.param
    )


def guess(player, episodes=4, **arguments):
    """One call an episode."""
    return coopbench.run(
        "codenames",
        players=player,
        partners="bot/anchor-a",
        role="guesser",
        episodes=episodes,
        **{"out": "out"} | arguments,
    )


@pytest.mark.slow
def test_a_model_plays_all_three_games(player, server):
    run = coopbench.run(GAMES, players=player("max_tokens=9,top_p=0.5"), episodes=2, settings=SHORT)
    assert run.complete
    assert coopbench.verify(run).ok
    assert {(request["max_tokens"], request["top_p"]) for request in server.requests} == {(9, 0.5)}
    assert {request.get("temperature") for request in server.requests} == {0, 1.2, None}
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}
    rows = [board.players[0] for board in coopbench.leaderboard(run).boards]
    assert sum(row.input_tokens for row in rows) == 100 * len(server.requests)
    assert all(row.cost is None and row.latency > 0 and row.unreadable_rate == 0 for row in rows)


def test_the_same_seed_gives_the_same_episodes_at_any_concurrency(server):
    runs = [
        coopbench.run(
            GAMES, players=[server.player(), "bot/random"], episodes=2, settings=SHORT, concurrency=n, out=f"c{n}"
        )
        for n in (1, 32)
    ]
    assert results(runs[0]) == results(runs[1])


@pytest.mark.slow
def test_a_fifth_of_requests_failing_changes_no_result(player, server):
    def run(out):
        return coopbench.run(GAMES, players=player("timeout=1.5,attempts=20"), episodes=10, settings=SHORT, out=out)

    clean, rng = run("clean"), Random(0)
    faults = [
        error(429, "slow down", **{"Retry-After": 0}),
        (500, "<html>oops</html>"),
        DROP,
        HANG,
        (200, '{"choi'),
        (200, {}),
    ]
    server.requests.clear()
    server.respond = lambda request: rng.choice(faults) if rng.random() < 0.2 else server.answer(request)
    assert results(run("faulty")) == results(clean)
    assert len(server.requests) > 1.1 * sum(
        len([m for m in record.moves if m.usage]) for record in coopbench.load(clean)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_obeyed_and_the_retry_is_visible(player, server, header, caplog):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return error(429, "slow down", **{"Retry-After": header()}) if len(times) == 1 else server.answer(request)

    server.respond = respond
    assert guess(player(), 1).complete
    assert times[1] - times[0] >= 0.95
    assert "rate limit (HTTP 429)" in caplog.text


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "the key or access was refused"),
        (error(404, "The model bad does not exist"), "unknown model"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "the quota is spent"),
        (error(429, "come back tomorrow", **{"Retry-After": 86400}), "told to wait 86400 s"),
    ],
)
def test_a_hopeless_fault_stops_that_player_at_once_and_the_others_finish(player, server, response, cause, caplog):
    server.respond = lambda request: response if request["model"] == "bad" else server.answer(request)
    run = guess([player(model="bad"), player(model="good")], 20, concurrency=1)
    ((reason, count),) = run.unfinished.items()
    assert cause in reason
    assert count == 20
    assert sum(request["model"] == "bad" for request in server.requests) == 1
    (board,) = coopbench.leaderboard(run).boards
    assert (standing(board, "good").rank, standing(board, "bad").rank, standing(board, "bad").score) == (1, None, None)
    assert KEY not in reason + caplog.text + "".join(path.read_text() for path in Path("out").iterdir())


def test_retries_are_bounded_and_a_dead_server_stops_its_player(server):
    server.respond = lambda request: (503, "down")
    run = guess(server.player(options="attempts=3"), 50, concurrency=1)
    assert len(server.requests) == 3
    assert list(run.unfinished.values()) == [50]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(400, "This model's maximum context length is 8 tokens", "context_length_exceeded"), "overflows"),
        (error(400, "blocked by our content management policy", "content_filter"), "content filter"),
        (completion(None, "content_filter"), "content filter"),
    ],
)
def test_an_overflow_or_a_filter_leaves_only_that_episode_unfinished(player, server, response, cause):
    server.respond = lambda request: response if len(server.requests) == 2 else server.answer(request)
    run = guess(player())
    assert (run.teams[0].finished, len(server.requests)) == (3, 4)
    assert cause in next(iter(run.unfinished))
    assert cause in " ".join(coopbench.leaderboard(run).boards[0].notes)
    assert cause in "".join(coopbench.show(run))


def test_a_refused_temperature_is_dropped_once_unless_the_user_set_it(player, server, caplog):
    refusal = error(400, "Unsupported value: 'temperature' does not support 0 with this model")
    server.respond = lambda request: refusal if "temperature" in request else server.answer(request)
    assert guess(player(), 8).complete
    assert caplog.text.count("refuses the game's temperature of 0") == 1
    assert {record.moves[1].usage.temperature for record in coopbench.load("out")} == {None}
    assert json.loads(Path("out/run.json").read_text())["players"]["m"]["sent"]["codenames"]["temperature"] is None

    server.requests.clear()
    assert guess(player(), 9).complete
    assert len(server.requests) == 1
    assert "temperature was refused" in next(iter(guess(player("temperature=0.5"), out="set").unfinished))


def test_a_cut_off_reply_is_counted_apart_with_a_hint(player, server, caplog):
    replies = iter([completion(None, "length", reasoning_content="hmm"), completion("no idea")])
    server.respond = lambda request: next(replies)
    row = coopbench.leaderboard(guess(player("max_tokens=10"), 1)).boards[0].players[0]
    assert (row.cut_off_rate, row.unreadable_rate, row.forfeit_rate, row.score) == (0.5, 0.5, 1, 0)
    assert "raise its max_tokens" in caplog.text


def test_reasoning_is_recorded_and_sent_to_no_seat(player, server):
    server.respond = lambda request: completion(
        f"<think>SECRET-1</think>{legal_move(request)}", reasoning_content="SECRET-2"
    )
    run = coopbench.run(GAMES, players=player(), partners="self", episodes=2, settings=SHORT)
    assert "SECRET" not in json.dumps(server.requests)
    assert all(
        "SECRET-1" in move.reasoning and "SECRET-2" in move.reasoning
        for record in coopbench.load(run)
        for move in record.moves
    )


def test_max_cost_stops_within_one_call_and_can_be_raised(player, server):
    priced = player("price_in=1000,price_out=10000")  # 0.20 a call
    assert "--max-cost is $1.1" in next(iter(guess(priced, 20, max_cost=1.1).unfinished))
    assert len(server.requests) == 6
    assert not guess(priced, 20, max_cost=1.1).complete
    assert guess(priced, 20, max_cost=5).complete
    assert len(server.requests) == 20
    assert coopbench.leaderboard("out").boards[0].players[0].cost == pytest.approx(4)


def test_missing_usage_is_unknown_and_ends_a_run_with_a_budget(player, server):
    server.respond = lambda request: completion(legal_move(request), usage=False)
    run = guess(player("price_in=1,price_out=1"), max_cost=0.1)
    assert "for calls whose cost is unknown" in next(iter(run.unfinished))
    row = coopbench.leaderboard(run).boards[0].players[0]
    assert (row.finished, row.input_tokens, row.cost) == (1, None, None)


@pytest.mark.parametrize("details", [{"reasoning_tokens": 7}, {}, None])
def test_a_call_is_recorded_with_its_day_and_reasoning_tokens(player, server, details):
    def respond(request):
        status, body = server.answer(request)
        body["usage"]["completion_tokens_details"] = details
        return status, body

    server.respond = respond
    start = datetime.now(UTC).date()
    (record,) = coopbench.load(guess(player(), 1))
    usage = record.moves[1].usage
    assert start <= date.fromisoformat(usage.day) <= datetime.now(UTC).date()
    assert (usage.output_tokens, usage.reasoning_tokens) == (10, 7 if details else None)


def test_a_hosted_model_has_its_listed_price(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run = guess(server.player("gpt-4o-mini", backend="openai"), 1, max_cost=1)
    assert coopbench.leaderboard(run).boards[0].players[0].cost == pytest.approx((100 * 0.15 + 10 * 0.6) / 1e6)


def test_a_server_that_refuses_seeds_gets_none_and_extras_go_through(server):
    server.respond = lambda request: error(400, "Unknown name seed") if "seed" in request else server.answer(request)
    assert guess(server.player(options="extra.top_k=5,extra.template.thinking=false")).complete
    assert (server.requests[-1]["top_k"], server.requests[-1]["template"]) == (5, {"thinking": False})


def test_the_dry_run_gives_the_calls_of_the_worst_case_and_makes_none(server):
    arguments = {"players": server.player(), "partners": "self", "episodes": 2, "settings": SHORT}
    planned = coopbench.run("gbs", dry_run=True, **arguments)
    assert not server.requests
    assert not planned.folder.exists()
    server.respond = lambda request: completion("1" if len(request["messages"]) % 4 == 3 else "pass")
    coopbench.run("gbs", **arguments)
    assert len(server.requests) == planned.teams[0].most_calls == 96


def test_it_works_inside_a_running_event_loop(server):
    async def notebook():
        return coopbench.leaderboard(guess(server.player()))

    assert asyncio.run(notebook()).boards[0].players[0].finished == 4


def test_ctrl_c_under_asyncio_run_stops_the_spending(server):
    async def script():
        guess(
            server.player(),
            200,
            concurrency=1,
            progress=lambda done, _: done == 2 and signal.raise_signal(signal.SIGINT),
        )

    server.delay = 0.02
    with pytest.raises(KeyboardInterrupt):
        asyncio.run(script())
    assert len(server.requests) < 100
