"""Streams as proxies and small servers spoil them. Without a stream, each server answers rightly."""

import json
from pathlib import Path

import pytest

import coopbench
from dialects import Anthropic, Gemini, Ollama
from servers import DROP, completion, error
from stock import one_move
from streaming import events_of

TEXT = "Answer: 25"
DONE = "data: [DONE]\n\n"
USAGE = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
PRICED = "price_in=1,price_out=10"


def data(event):
    return f"data: {json.dumps(event)}\n\n"


def delta(content, ending=None):
    return data({"model": "m", "choices": [{"delta": {"content": content}, "finish_reason": ending}]})


def events(*parts, label="text/event-stream", **headers):
    return 200, "".join(parts), {"Content-Type": label, **headers}


END = delta("", "stop") + data(USAGE) + DONE
SPOILT = {
    "the last chunk repeats the reply": events(delta(TEXT), delta(TEXT, "stop"), data(USAGE), DONE),
    "each delta has all so far": events(delta("Answer: 2"), delta(TEXT), END),
    "the text is lost": events(END),
    "an event is no JSON": events(delta("Answer: 2"), "data: {5\n\n", END),
}
ODD = {
    "labelled as JSON": events(delta(TEXT), END, label="application/json"),
    "a keep-alive in a data line": events("data: : still here\n\n", delta(TEXT), END),
    "more after the end": events(delta(TEXT), END, "garbage"),
    "thinking under another tag": events(delta("<mm:think>Answer: 30\n</mm:think>"), delta(TEXT), END),
}


def streaming(server, response):
    server.respond = lambda request: response if request.get("stream") else completion(TEXT)


def streamed(server):
    return [bool(request.get("stream")) for request in server.requests]


def gbs(server, options="", backend="local", **arguments):
    player = server.player(options=options, backend=backend)
    arguments = {"episodes": 3, "concurrency": 1, "settings": {"games": 1, "max_rounds": 1}} | arguments
    return coopbench.run("gbs", players=player, partners="bot/anchor-c", out="out", **arguments)


def own_moves(run):
    return [(move.read, move.reply) for record in coopbench.load(run) for move in record.moves if move.usage]


@pytest.mark.parametrize("backend", ["local", "openai"])
def test_a_server_that_the_user_names_is_not_asked_for_a_stream(server, backend):
    streaming(server, events(delta("Answer: 2"), END))
    assert own_moves(gbs(server, backend=backend)) == [("25", TEXT)] * 3
    assert not any(streamed(server))


def test_a_providers_own_api_is(server, monkeypatch):
    monkeypatch.setattr("litellm.get_llm_provider", lambda *_, **__: ("m", "openai", None, f"{server.url}/v1"))
    streaming(server, events(delta(TEXT), END))
    assert one_move("openai/gpt-4o-mini")[0].read == "25"
    assert streamed(server) == [True]


@pytest.mark.parametrize("backend", ["local", "openai"])
@pytest.mark.parametrize("fault", SPOILT)
def test_a_spoilt_stream_costs_no_try_and_is_not_asked_for_again(server, backend, fault, caplog):
    streaming(server, SPOILT[fault])
    assert own_moves(gbs(server, "extra.stream=true", backend)) == [("25", TEXT)] * 3
    assert streamed(server) == [True, False, False, False]
    assert "may have spoilt a reply" in caplog.text


@pytest.mark.parametrize("oddity", ODD)
def test_an_odd_stream_is_read(server, oddity):
    streaming(server, ODD[oddity])
    assert own_moves(gbs(server, "extra.stream=true")) == [("25", TEXT)] * 3
    assert all(streamed(server))


@pytest.mark.parametrize("only_streams", [False, True])
def test_a_model_that_cannot_be_read_without_a_stream_either_loses_its_tries_and_has_no_rank(server, only_streams):
    garble = events(delta("Hello"), END)
    server.respond = lambda request: garble if request.get("stream") or only_streams else completion("Hello")
    (board,) = coopbench.leaderboard(gbs(server, "extra.stream=true")).boards
    assert streamed(server) == [True, False, *[True] * 5]
    assert board.players[0].rank is None
    assert "6 of its 6 replies were no move" in board.notes[0]


def test_behind_a_gateway_that_cuts_plain_calls_a_spoilt_stream_gives_no_score(server):
    server.respond = lambda request: SPOILT["each delta has all so far"] if request.get("stream") else (504, "")
    assert own_moves(gbs(server, "attempts=2", episodes=1)) == []


def test_a_connection_that_is_lost_at_once_starts_no_streams_but_one_that_was_silent_does(server):
    server.respond = lambda request: DROP if len(server.requests) in (1, 3) else completion(TEXT)
    gbs(server, episodes=1)
    server.delay = 0.5
    gbs(server, episodes=2)
    assert streamed(server) == [False, False, False, True]


def test_a_stream_that_ends_before_its_usage_does_not_end_the_streaming(server):
    short = events(delta(TEXT), delta("", "stop"))
    server.respond = lambda request: short if len(server.requests) == 1 else events(delta(TEXT), END)
    assert gbs(server, "extra.stream=true").complete
    assert streamed(server) == [True] * 3


RATE_LIMIT = {"type": "too_many_requests", "code": "rate_limit_exceeded", "message": "Slow down."}
FAILED = {"object": "response", "status": "failed", "output": [], "usage": None, "error": None}
TURNED_AWAY = {
    "rate limit": [
        events(data({"type": "response.failed", "response": FAILED}), data({"type": "error", "error": RATE_LIMIT})),
        events(json.dumps({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}, indent=2)),
        events(": hello\n\n", json.dumps({"error": {"code": 429}}, indent=2)),
        (200, {"error": RATE_LIMIT}),
    ],
    "overloaded": [events("event: error\n", data({"type": "error", "error": {"type": "overloaded_error"}}))],
    "overflows": [events('error: {"code": 400, "message": "it is larger than the context size"}\n\n', DONE)],
}


@pytest.mark.parametrize(("cause", "response"), [(cause, each) for cause, own in TURNED_AWAY.items() for each in own])
def test_an_error_in_a_body_is_the_same_as_a_status_and_costs_as_little(server, cause, response):
    server.respond = lambda request: response
    run = gbs(server, f"{PRICED},attempts=1,extra.stream=true", episodes=1, max_cost=5)
    assert (cause in next(iter(run.unfinished)), run.spent) == (True, 0)


def test_retry_after_is_obeyed_with_an_error_in_a_stream(server):
    server.respond = lambda request: events(data({"error": RATE_LIMIT}), **{"Retry-After": "9000"})
    assert "told to wait 9000 s" in next(iter(gbs(server, episodes=1).unfinished))


@pytest.mark.parametrize(("dialect", "known"), [(Gemini(), True), (Anthropic(), False)])
def test_what_was_written_before_an_error_is_counted(server, dialect, known):
    chunks = events_of(dialect.answer(TEXT)[1])[1]
    begun = chunks[-1].replace('"finishReason": "STOP"', '"index": 0') if known else "".join(chunks[:-2])
    server.respond = lambda request: events(begun, data({"error": {"code": 503, "message": "Too much demand."}}))
    one_move(f"{dialect.player},base_url={server.url},attempts=1,extra.stream=true")
    (used,) = (json.loads(line)["usage"] for line in Path("out/waste.jsonl").read_text().splitlines())
    assert (used["output_tokens"], bool(used["cost"]), bool(used["presumed"])) == (
        10 if known else None,
        known,
        not known,
    )


def test_thinking_that_is_streamed_in_typed_parts_is_one_text(server):
    parts = [delta([{"type": "thinking", "thinking": [{"text": word}]}]) for word in ("one", " two")]
    streaming(server, events(*parts, delta(TEXT), END))
    assert one_move(server.player(options="extra.stream=true"))[0].reasoning == "one two"


@pytest.mark.parametrize(
    "tags", [("<mm:think>", "</mm:think>"), ("", "</longcat_think>"), ("<|think_start|>", "<|think_end|>")]
)
def test_a_draft_in_the_thinking_never_reaches_a_partner(server, tags):
    server.respond = lambda request: completion(f"{tags[0]}A draft:\nMessage: PRIVATE{tags[1]}Message: hello")
    coopbench.run("assign", players=server.player(), partners="self", episodes=1)
    sent = json.dumps(server.requests)
    assert "hello" in sent and "PRIVATE" not in sent


@pytest.mark.parametrize("text", ["", " \n", None, "<think>25", "<mm:think>25</mm:think>"])
def test_a_servers_reply_with_no_text_is_no_try(server, text):
    server.respond = lambda request: completion(text if len(server.requests) == 1 else TEXT)
    assert one_move(server.player())[0].read == "25"


@pytest.mark.parametrize(("loops", "status"), [(2, "ok"), (99, "unreadable")])
def test_a_loop_that_ollama_aborts_gets_other_seeds_and_is_then_the_models_own(server, loops, status):
    aborted = 500, {"error": "prediction aborted, token repeat limit reached"}
    server.respond = lambda request: aborted if len(server.requests) <= loops else Ollama().answer(TEXT)
    assert one_move(server.player(backend="ollama"))[0].status == status
    assert len({request["options"]["seed"] for request in server.requests}) == 3


def test_a_server_that_refuses_streams_after_a_gateways_cut_is_asked_plainly(server):
    replies = iter([(524, ""), error(400, "This model cannot stream.")])
    server.respond = lambda request: next(replies, None) or completion(TEXT)
    assert gbs(server).complete
    assert streamed(server) == [False, True, False, False, False]


def test_no_other_library_is_patched(server):
    import httpx

    one_move(server.player(backend="openai"))
    assert not hasattr(httpx.AsyncClient.send, "__wrapped__")
