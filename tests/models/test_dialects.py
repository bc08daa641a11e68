import json
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import UsageError
from dialects import DIALECTS, Anthropic, Gemini, Ollama
from servers import completion, error, legal_move
from stock import GAMES, SHORT, one_move, results


def spec(server, dialect, options=""):
    return f"{dialect.player},base_url={server.url}/v1,{options}"


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.player)
@pytest.mark.parametrize("streams", [False, True], ids=["whole", "streamed"])
def test_with_a_fifth_of_replies_faulty_the_records_are_as_without_faults(server, dialect, streams):
    def honest(request):
        return dialect.answer(f"Answer: {legal_move({'model': 'm', 'messages': dialect.messages(request)})}")

    def faulty(request):
        if rng.random() < 0.2:
            served.append(len(served) % len(faults))
            return faults[served[-1]]
        return honest(request)

    def run(respond, out):
        server.respond, server.streams = respond, streams and respond is faulty
        player = spec(server, dialect, f"attempts=20,extra.stream={json.dumps(server.streams)}")
        return coopbench.run(GAMES, players=player, partners="bot/anchor-a", episodes=10, settings=SHORT, out=out)

    rng, faults, served = Random(0), dialect.faults(), []
    clean, troubled = run(honest, "clean"), run(faulty, "faulty")
    assert clean.complete
    assert results(troubled) == results(clean)
    assert len(set(served)) == len(faults)
    assert coopbench.verify(troubled).ok


@pytest.mark.parametrize(
    ("dialect", "ending", "cause"),
    [
        (Anthropic(), "model_context_window_exceeded", "overflows"),
        (Anthropic(), "refusal", "content filter"),
        (Gemini(), "SAFETY", "content filter"),
        (Gemini(), "RECITATION", "content filter"),
    ],
)
def test_a_fault_of_one_conversation_is_billed_once_and_is_no_score(server, dialect, ending, cause):
    server.respond = lambda request: dialect.answer("2", ending)
    assert one_move(spec(server, dialect)) == (None, None)
    (wasted,) = map(json.loads, Path("out/waste.jsonl").read_text().splitlines())
    assert cause in wasted["reason"]
    assert f"cost ${wasted['usage']['cost']:.4f} in 1 calls that gave no score" in coopbench.leaderboard("out").notes[0]


@pytest.mark.parametrize(
    ("dialect", "ending"), [(Anthropic(), "max_tokens"), (Gemini(), "MAX_TOKENS"), (Ollama(), "length")]
)
def test_the_token_limit_cuts_a_reply_off(server, dialect, ending):
    server.respond = lambda request: dialect.answer("2", ending)
    assert one_move(spec(server, dialect, "max_tokens=10"))[0].status == "cut_off"


def test_claude_is_asked_to_cache_and_cached_tokens_are_recorded_and_priced(server):
    server.streams = True
    usage = {"cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}
    server.respond = lambda request: Anthropic().answer("28", **usage)
    used = one_move(spec(server, Anthropic()))[0].usage
    assert server.requests[0]["messages"][-1]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert (used.input_tokens, used.cached_tokens, used.cache_write_tokens) == (1300, 1000, 200)
    assert used.cost == pytest.approx((100 * 3 + 1000 * 0.3 + 200 * 3.75 + 10 * 15) / 1e6)
    one_move(spec(server, Anthropic(), "cache=false"), out="uncached")
    assert "cache_control" not in json.dumps(server.requests[-1])


def test_claude_gets_a_system_prompt_in_its_own_field_and_no_cache_mark_in_a_game_without_history(server):
    server.respond = lambda request: Anthropic().answer("play 1")
    player = spec(server, Anthropic(), "system=Be careful")
    coopbench.run("hanabi", players=player, partners="bot/anchor-a", episodes=1)
    assert len(server.requests) > 1 and all("Be careful" in json.dumps(each["system"]) for each in server.requests)
    assert "cache_control" not in json.dumps(server.requests[1:])


def test_openrouters_own_cost_is_used_and_bounds_a_run_without_a_price(server):
    def respond(request):
        status, body = server.answer(request)
        body["usage"]["cost"] = 0.25
        return status, body

    server.respond = respond
    run = coopbench.run("codenames", players=server.player("some/model", backend="openrouter"), max_cost=1)
    assert "has cost $1.0000" in next(iter(run.unfinished))
    assert [request["transforms"] for request in server.requests] == [[]] * 4


def test_ollama_gets_the_whole_chat_and_is_told_not_to_shorten_it(server):
    server.respond = lambda request: Ollama().answer("28")
    one_move(spec(server, Ollama(), "max_tokens=50,extra.num_ctx=8192,extra.think=false,temperature=0.5"))
    (request,) = server.requests
    assert (server.paths, request["truncate"], request["shift"], request["think"]) == (
        ["/api/chat"],
        False,
        False,
        False,
    )
    assert {"num_predict": 50, "num_ctx": 8192, "temperature": 0.5}.items() <= request["options"].items()


@pytest.mark.parametrize("backend", ["local", "openai"])
def test_a_server_that_drops_the_start_of_a_conversation_is_noticed_again_after_a_resume(server, backend):
    def respond(request):
        status, body = completion("1")
        sizes = [len(message["content"]) // 4 + 4 for message in request["messages"]]
        while sum(sizes) > context:
            sizes.pop(0)
        body["usage"] = {"prompt_tokens": sum(sizes), "completion_tokens": 1}
        return status, body

    def run():
        player = server.player(backend=backend)
        return coopbench.run("gbs", players=player, partners="bot/anchor-c", episodes=1, out="out")

    server.respond, context = respond, 600
    for _ in range(2):
        assert "shortened a prompt" in next(iter(run().unfinished))
    assert server.requests[-1] == server.requests[-2]
    context = 8000
    assert run().complete


def test_a_refused_temperature_is_remembered_for_that_value_only(server):
    dialect = Anthropic()

    def respond(request):
        if request.get("temperature", 0) > 1:
            return 400, {
                "type": "error",
                "error": {"type": "invalid_request_error", "message": "temperature: range: 0..1"},
            }
        return dialect.answer(legal_move({"model": "m", "messages": dialect.messages(request)}))

    server.respond = respond
    for game in "wordsync", "codenames", "wordsync":
        server.requests.clear()
        episodes = 1 + Path("out").exists()
        assert coopbench.run(
            game, players=spec(server, dialect), partners="bot/anchor-b", episodes=episodes, out="out"
        ).complete
    assert all("temperature" not in request for request in server.requests)
    sent = {
        (record.game, move.usage.temperature) for record in coopbench.load("out") for move in record.moves if move.usage
    }
    assert sent == {("wordsync", None), ("codenames", 0)}


@pytest.mark.parametrize("backend", ["local", "openai"])
def test_a_temperature_among_the_extra_fields_is_sent_and_recorded(server, backend):
    coopbench.run(
        "codenames", players=server.player(options="extra.temperature=0.7", backend=backend), episodes=1, out="out"
    )
    assert {request["temperature"] for request in server.requests} == {0.7}
    assert {move.usage.temperature for record in coopbench.load("out") for move in record.moves if move.usage} == {0.7}


def test_an_unexplained_refusal_costs_one_episode_unless_nothing_ever_gets_through(server):
    server.respond = lambda request: error(400, "No.") if len(server.requests) % 2 else server.answer(request)
    arguments = {"players": server.player(), "role": "guesser", "episodes": 60, "concurrency": 1}
    assert sum(coopbench.run("codenames", **arguments, out="half").unfinished.values()) == 30
    server.requests.clear()
    server.respond = lambda request: error(400, "No.")
    coopbench.run("codenames", **arguments, out="none")
    assert len(server.requests) == 20


def test_bedrock_is_not_refused_for_its_credentials_and_azure_is_told_what_it_lacks(server, monkeypatch):
    from coopbench_litellm import HostedOptions, connect

    connect("bedrock/anthropic.claude-3-haiku", HostedOptions()).require_key()
    with pytest.raises(UsageError, match="give base_url=URL, or set AZURE_API_BASE"):
        coopbench.run(players="azure/mine")
    with pytest.raises(UsageError, match="needs AZURE_API_KEY or AZURE_AD_TOKEN"):
        coopbench.run(players=server.player(backend="azure"))
    monkeypatch.setenv("AZURE_API_KEY", "0123456789abcdef")
    assert one_move(server.player(backend="azure"))[0].status == "ok"


def test_a_server_that_leaves_cached_tokens_out_of_its_count_is_not_taken_to_truncate(server):
    def respond(request):
        status, body = completion("1")
        body["usage"] = {"prompt_tokens": 30 + len(request["messages"]) % 3, "completion_tokens": 1}
        return status, body

    server.respond = respond
    assert coopbench.run("gbs", players=server.player(), partners="bot/anchor-c", episodes=1).complete


def test_a_variable_that_only_holds_an_address_is_no_key(server, monkeypatch):
    monkeypatch.setenv("KEYCLOAK_URL", server.url)
    assert one_move(server.player())[0].status == "ok"
