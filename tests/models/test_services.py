"""What particular providers bill, require and change."""

import json
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from dialects import Anthropic, Ollama
from servers import completion, counted, error, legal_move
from stock import one_move


@pytest.fixture(autouse=True)
def more_keys(monkeypatch):
    for provider in "MOONSHOT", "XAI", "AZURE_AI", "LITELLM_PROXY", "DASHSCOPE":
        monkeypatch.setenv(f"{provider}_API_KEY", "0123456789abcdef")


def at(server, model, options=""):
    return f"{model},base_url={server.url}/v1,{options}"


def any_dialect(server, text="25", **message):
    server.respond = lambda request: (
        Anthropic().answer(text) if server.paths[-1].endswith("/messages") else completion(text, **message)
    )


def two_moves(player, partners="bot/anchor-c"):
    return coopbench.run("gbs", players=player, partners=partners, episodes=1, settings={"games": 2, "max_rounds": 1})


@pytest.mark.parametrize(
    ("option", "named", "factor"),
    [
        ("", {}, 1),
        ("extra.speed=fast", {"speed": "fast"}, 2),
        ("extra.speed=fast", {"speed": "standard"}, 1),
        ("", {"inference_geo": "us", "service_tier": "standard"}, 1.1),
        ("", {"inference_geo": "us", "speed": "fast"}, 2.2),
    ],
)
def test_every_factor_that_claude_names_is_in_the_cost(server, option, named, factor):
    server.respond = lambda request: Anthropic().answer("25", input_tokens=1000, output_tokens=2000, **named)
    assert one_move(at(server, "anthropic/claude-opus-5-5", option))[0].usage.cost == pytest.approx(0.044 * factor)


def test_the_tier_fast_is_held_and_priced_as_priority(server):
    def respond(request):
        status, body = counted(completion(legal_move(request)), 100, 4000)
        return status, body | {"service_tier": "fast"}

    server.respond, server.delay = respond, 0.1
    player = at(server, "openai/gpt-5.6", "max_tokens=4000,extra.service_tier=fast")
    run = coopbench.run("codenames", players=player, role="spymaster", episodes=60, max_cost=5)
    assert run.spent == pytest.approx(0.241 * len(server.requests))
    assert run.spent < 5.241


@pytest.mark.parametrize(
    ("model", "named"), [("kimi-k3:cloud", {}), ("gpt-oss:120b-cloud", {}), ("mine", {"remote_host": "x"})]
)
def test_ollamas_cloud_models_are_not_free(server, model, named):
    server.respond = lambda request: Ollama().answer("25", **named)
    assert one_move(server.player(model, backend="ollama"))[0].usage.cost is None
    if named:
        assert not coopbench.run("gbs", players=server.player(model, backend="ollama"), max_cost=1).complete
    else:
        with pytest.raises(UsageError, match="--max-cost needs the price"):
            coopbench.run("gbs", players=server.player(model, backend="ollama"), max_cost=1)


@pytest.mark.parametrize(("effort", "think"), [("low", "low"), ("max", "max"), ("none", False)])
def test_ollama_is_sent_the_level_of_thinking(server, effort, think):
    server.respond = lambda request: Ollama().answer("25")
    one_move(server.player("qwen3.8", f"reasoning_effort={effort}", "ollama"))
    assert server.requests[0]["think"] == think


@pytest.mark.parametrize(
    "model", ["moonshot/kimi-k3", "moonshot/kimi-k2-0905-preview", "anthropic/claude-opus-5-5", "xai/grok-4.6"]
)
def test_a_record_has_the_temperature_that_the_server_got(server, model):
    any_dialect(server, "tree")
    run = coopbench.run("wordsync", players=at(server, model), episodes=1, out="out")
    recorded = {move.usage.temperature for record in coopbench.load(run) for move in record.moves if move.usage}
    (sent,) = json.loads(Path("out/run.json").read_text())["players"][model]["sent"].values()
    assert {request.get("temperature") for request in server.requests} == recorded == {sent["temperature"]}


def test_a_temperature_of_the_users_that_would_not_be_sent_stops_the_player(server):
    run = two_moves(at(server, "moonshot/kimi-k3", "temperature=0.2"))
    assert (server.requests, "takes no temperature of 0.2" in next(iter(run.unfinished))) == ([], True)


@pytest.mark.parametrize(
    ("model", "is_required"),
    [
        ("moonshot/kimi-k3", True),
        ("deepseek/deepseek-v4-flash", True),
        ("openrouter/moonshotai/kimi-k3", True),
        ("local/kimi-k3", True),
        ("local/m", False),
        ("openai/gpt-4o-mini", False),
    ],
)
def test_reasoning_goes_back_to_its_own_seat_alone_and_only_where_it_is_required(server, model, is_required):
    def respond(request):
        return completion("25", reasoning_content=f"thought of {server.headers[-1]['X-Coopbench-Seat']}")

    server.respond = respond
    two_moves(at(server, model), "self")
    sent_back = {
        (headers["X-Coopbench-Seat"], message["reasoning_content"])
        for request, headers in zip(server.requests, server.headers, strict=True)
        for message in request["messages"]
        if "reasoning_content" in message
    }
    assert sent_back == {(seat, f"thought of {seat}") for seat in "012" if is_required}


@pytest.mark.parametrize(("model", "wants"), [("alias", True), ("kimi-k3", False)])
def test_a_server_that_says_what_it_wants_of_the_reasoning_gets_that_even_after_a_stop(server, model, wants):
    def respond(request):
        replies = [each for each in request["messages"] if each["role"] == "assistant"]
        if replies and is_down:
            return error(401, "No.")
        if any(("reasoning_content" in each) != wants for each in replies):
            return error(400, "Bad `reasoning_content`.")
        return completion("25", reasoning_content="hm")

    server.respond, is_down = respond, True
    assert not two_moves(server.player(model)).complete
    is_down = False
    assert two_moves(server.player(model)).complete


@pytest.mark.parametrize(
    ("model", "word"),
    [
        ("azure_ai/claude-opus-5-5", "cache_control"),
        ("litellm_proxy/claude-opus-5-5", "cache_control"),
        ("openrouter/qwen/qwen3-max", "cache_control"),
        ("dashscope/qwen3-max", "cache_control"),
        ("openai/gpt-5.6", "prompt_cache_key"),
        ("xai/grok-4.6", "x-grok-conv-id"),
    ],
)
def test_a_cache_is_asked_for_where_it_must_be(server, model, word):
    any_dialect(server)
    for options, is_asked in ("", True), ("cache=false", False):
        one_move(at(server, model, options), f"out{is_asked}")
        assert (word in f"{server.requests[-1]} {server.headers[-1]}") == is_asked


@pytest.mark.parametrize("has_played", [False, True])
def test_a_refusal_names_its_category_and_a_run_of_them_ends_the_calls(server, has_played):
    player = at(server, "anthropic/claude-opus-5-5")
    if has_played:
        any_dialect(server)
        one_move(player)
    status, body = Anthropic().answer("", "refusal")
    server.respond = lambda request: (status, body | {"stop_details": {"category": "reasoning_extraction"}})
    run = coopbench.run("codenames", players=player, episodes=60, concurrency=1, out="out")
    assert all("reasoning_extraction" in reason for reason in run.unfinished)
    assert len(server.requests) == 20 + has_played


def test_claudes_cap_leaves_room_for_its_thinking_budget(server):
    def respond(request):
        if request["max_tokens"] <= request["thinking"]["budget_tokens"]:
            return error(400, "max_tokens must be greater than thinking.budget_tokens")
        return Anthropic().answer(legal_move({"model": "m", "messages": Anthropic().messages(request)}))

    server.respond = respond
    player = at(server, "anthropic/claude-sonnet-4-5", "reasoning_effort=high,temperature=1")
    assert coopbench.run("codenames", players=player, role="guesser", episodes=40, max_cost=5, concurrency=1).complete
    assert (len(server.requests), server.requests[-1]["max_tokens"] < 8192) == (40, True)


def test_bedrocks_signed_request_is_sent_as_it_is_and_its_ending_is_read(server, monkeypatch):
    for name in "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY":
        monkeypatch.setenv(name, "0123456789abcdef")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    output = {"message": {"role": "assistant", "content": [{"text": "25"}]}}
    usage = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
    for ending, is_played in ("end_turn", True), ("guardrail_intervened", False):
        server.respond = lambda request, ending=ending: (200, {"output": output, "stopReason": ending, "usage": usage})
        move, _ = one_move(f"bedrock/anthropic.claude-3-haiku-20240307-v1:0,base_url={server.url}", ending)
        assert bool(move and move.usage.output_tokens == 10) == is_played
    assert server.paths[0] == "/model/anthropic.claude-3-haiku-20240307-v1%3A0/converse"
    assert server.headers[0]["authorization"].startswith("AWS4")
