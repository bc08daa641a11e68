"""Streams, queues, proxies and certificates."""

import asyncio
import json
import ssl
import subprocess
import threading
from collections import defaultdict
from contextvars import copy_context
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench import ProviderError, read_completion, read_response
from coopbench.models.streams import on_progress
from dialects import DIALECTS, Gemini
from servers import DROP, HANG, ChatServer, completion, error
from stock import one_move
from streaming import events_of

BACKENDS = ["local", "openai"]


def joined(data, cuts=()):
    async def chunks():
        for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
            yield data[start:end]

    return asyncio.run(read_response(chunks(), "text/event-stream"))


@given(st.text(min_size=1).filter(lambda text: "<" not in text and text.strip()), st.text(), st.data())
def test_a_stream_gives_the_reply_of_the_whole_response_wherever_its_bytes_are_split(text, thought, data):
    body = completion(text, reasoning_content=thought)[1]
    stream = "".join(events_of(body)[1]).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=5)))
    assert read_completion(joined(stream, cuts)) == read_completion(body)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.player)
def test_a_stream_that_breaks_off_is_a_fault_of_unknown_cost(dialect):
    stream = "".join(events_of(dialect.answer("Answer: 25")[1])[1])
    for end in range(stream.rindex("25") + 2):
        with pytest.raises(ProviderError) as raised:
            joined(stream[:end].encode())
        assert raised.value.usage == coopbench.Usage()


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.player)
def test_a_reply_that_keeps_coming_outlasts_a_gateway_and_the_timeout(server, dialect):
    def gateway(request):
        is_streamed = request.get("stream") or "alt=sse" in server.paths[-1]
        return dialect.answer("Let me think about this for a while. Answer: 28") if is_streamed else (524, "")

    server.respond, server.streams, server.pause = gateway, True, 0.25
    move, _ = one_move(f"{dialect.player},base_url={server.url}/v1,timeout=2.5,attempts=1")
    assert (move.status, move.usage.output_tokens) == ("ok", 10)
    assert move.usage.seconds > 2.5


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_server_that_refuses_streams_is_asked_for_none_again(server, backend):
    refusal = error(400, "Your organization must be verified to stream this model.")
    server.respond = lambda request: refusal if request.get("stream") else server.answer(request)
    player = server.player(options="extra.stream=true", backend=backend)
    assert coopbench.run("codenames", players=player, role="guesser", episodes=3, concurrency=1).complete
    assert [bool(request.get("stream")) for request in server.requests] == [True, False, False, False]


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_the_wait_in_a_servers_queue_is_no_time_out_but_a_call_that_hangs_is(server, backend):
    one_move(server.player(backend=backend), "warm")
    server.requests.clear()
    server.respond = lambda request: HANG if len(server.requests) == 1 else server.answer(request)
    server.slots, server.delay = threading.Lock(), 0.4
    player = server.player(options="timeout=2", backend=backend)
    assert coopbench.run("codenames", players=player, role="guesser", episodes=12, out="out").complete
    assert (len(server.requests), len(Path("out/waste.jsonl").read_text().splitlines())) == (13, 1)


def test_geminis_own_delay_is_obeyed():
    details = [{"violations": [{"quotaId": "GenerateRequestsPerMinute"}]}, {"retryDelay": "41s"}]
    fault = ProviderError.from_http(429, json.dumps(Gemini().faults()[0][1] | {"details": details}))
    assert (fault.remedy, fault.retry_after) == ("slow_down", 41)


@pytest.mark.parametrize("backend", ["local", "ollama"])
@pytest.mark.parametrize("is_exempt", [False, True])
def test_a_proxy_is_used_unless_the_host_is_exempt(server, monkeypatch, backend, is_exempt):
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1" if is_exempt else "")
        one_move(server.player(options="attempts=1", backend=backend))
    assert (len(server.requests), len(proxy.requests)) == ((1, 0) if is_exempt else (0, 1))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_certificate_that_is_not_trusted_is_named_and_costs_nothing(server, backend):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    secure = ChatServer()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    with secure:
        player = secure.player(options="price_in=1,price_out=1", backend=backend).replace("http:", "https:")
        run = coopbench.run("codenames", players=player, episodes=1)
    assert ("not trusted" in next(iter(run.unfinished)), run.spent) == (True, 0)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_server_that_is_down_costs_nothing(backend):
    with ChatServer() as gone:
        player = gone.player(options="price_in=1,price_out=1,attempts=2", backend=backend)
    run = coopbench.run("codenames", players=player, episodes=1)
    assert ("cannot connect" in next(iter(run.unfinished)), run.spent) == (True, 0)


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_error_that_is_labelled_as_a_stream_is_that_error(server, backend):
    server.respond = lambda request: (429, '{\n "error": "busy"\n}', {"Content-Type": "text/event-stream"})
    run = coopbench.run(
        "codenames", players=server.player("m", "price_in=1,price_out=1,attempts=1", backend), episodes=1
    )
    assert ("rate limit" in next(iter(run.unfinished)), run.spent) == (True, 0)


def test_only_a_reply_that_grows_counts_as_progress_and_one_that_is_whole_survives_its_connection():
    async def chunks():
        yield b'data: {"choices": [{"index": 0, "delta": {}}]}\n\n: ping\n\n'
        assert not signs
        yield "".join(events_of(completion("25")[1])[1]).encode()
        raise ConnectionResetError

    signs = []
    context = copy_context()
    context.run(on_progress.set, lambda: signs.append(1))
    body = context.run(asyncio.run, read_response(chunks(), "text/event-stream"))
    assert (read_completion(body).text, signs) == ("25", [1])


def test_a_server_that_has_dropped_a_connection_is_sent_no_more_requests_over_old_ones(server):
    server.respond = lambda request: DROP if len(server.requests) == 2 else server.answer(request)
    assert coopbench.run("codenames", players=server.player(), role="guesser", episodes=3, concurrency=1).complete
    assert [headers.get("Connection") for headers in server.headers] == [None, None, "close", "close"]


@pytest.mark.parametrize("backend", ["local", "hosted_vllm"])
def test_headers_name_the_episode_and_seat_across_a_stop_and_tell_nothing_of_the_deal(server, backend, quick_retries):
    def play(out):
        player = server.player(options="attempts=1", backend=backend)
        return coopbench.run("gbs", players=player, partners="self", episodes=2, settings={"games": 1}, out=out)

    server.respond = lambda request: error(500, "down") if len(server.requests) > 9 else server.answer(request)
    assert not play("out").complete
    server.respond = server.answer
    assert play("out").complete
    memory = defaultdict(dict)
    for request, headers in zip(server.requests, server.headers, strict=True):
        moves = memory[headers["X-Coopbench-Episode"], int(headers["X-Coopbench-Seat"])]
        moves[int(headers["X-Coopbench-Move"])] = request["messages"][-1]["content"]
    seats = [
        [m.prompt for m in record.moves if m.seat == seat] for record in coopbench.load("out") for seat in range(3)
    ]
    assert sorted(list(moves.values()) for moves in memory.values()) == sorted(seats)
    server.headers.clear()
    play("again")
    assert {headers["X-Coopbench-Episode"] for headers in server.headers}.isdisjoint(alias for alias, _ in memory)
