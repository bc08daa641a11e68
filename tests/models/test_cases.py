"""The labelled cases of data/provider-cases.jsonl, served whole and as streams."""

import json
from pathlib import Path

import pytest

import coopbench
from stock import ROOT

CASES = {
    each["name"]: each for each in map(json.loads, (ROOT / "tests/data/provider-cases.jsonl").read_text().splitlines())
}


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def play(request, server, monkeypatch):
    """Plays a case, and gives the run and the model's first move."""
    server.streams = request.param
    for provider in "AZURE", "DASHSCOPE":
        monkeypatch.setenv(f"{provider}_API_KEY", "0123456789abcdef")

    def run(name, options="", **arguments):
        def respond(sent):
            rule = next(
                rule
                for rule in CASES[name]["rules"]
                if rule.get("if", "") in json.dumps(sent) and len(server.requests) <= rule.get("until", 1e9)
            )
            return rule.get("status", 200), rule["body"], rule.get("headers", {})

        server.respond = respond
        player = CASES[name]["player"].replace("URL", server.url) + options + ",extra.stream=true" * server.streams
        arguments = {"partners": "bot/anchor-a", "episodes": 1, "out": "out", **CASES[name]["run"], **arguments}
        played = coopbench.run("codenames", players=player, **arguments)
        return played, next((record.moves[0] for record in coopbench.load(played)), None)

    return run


def waste():
    return [json.loads(line)["usage"] for line in Path("out/waste.jsonl").read_text().splitlines()]


def test_of_several_messages_only_the_final_answer_is_played(play):
    _, move = play("responses_two_messages")
    assert (move.reply, move.status, move.usage.reasoning_tokens) == ("Answer: ocean 2", "ok", 990)
    assert move.reasoning == "Let me weigh the words on the board first."


def test_a_refusal_in_a_response_is_the_players_own_reply(play):
    _, move = play("responses_refusal")
    assert (move.reply, move.status) == ("I will not play this.", "unreadable")


def test_a_failed_response_is_a_fault_with_its_cost(play):
    assert play("responses_failed")[1] is None
    assert [each["cost"] for each in waste()] == pytest.approx([0.135, 0.135])


@pytest.mark.parametrize(("name", "requests"), [("anthropic_spend_cap", 2), ("gemini_daily_quota", 1)])
def test_a_spent_quota_stops_the_player_at_once(play, server, name, requests):
    run, _ = play(name)
    assert len(server.requests) == requests
    assert all("the quota is spent" in reason for reason in run.unfinished)


def test_a_gateways_time_out_counts_as_the_most_that_it_could_cost(play, server):
    run, _ = play("gateway_524_unbilled")
    assert len(server.requests) == 2
    assert all(0.04 < each["presumed"] < 0.045 for each in waste())
    assert "--max-cost" in next(iter(run.unfinished))


def test_a_deployment_is_sent_the_limit_that_all_models_take_and_is_priced_as_the_model_that_answers(play, server):
    _, move = play("azure_deployment_max_tokens", max_cost=1)
    assert [request.get("max_completion_tokens") for request in server.requests] == [2000]
    assert (move.status, move.usage.cost) == ("ok", pytest.approx(0.01125))


def test_a_deployment_is_sent_its_reasoning_effort(play, server):
    assert play("azure_deployment_effort")[1].status == "ok"
    assert server.requests[0]["reasoning_effort"] == "low"


def test_claude_may_write_all_that_it_can(play, server):
    assert play("anthropic_effort_cap")[1].status == "ok"
    assert server.requests[0]["max_tokens"] == 64_000


def test_a_stream_that_the_user_asks_for_is_read(play):
    assert play("extra_stream")[1].reply == "Answer: ocean 2"


@pytest.mark.parametrize(
    ("name", "cost"), [("flex_tier_cost", 0.005625), ("reasoning_price", 0.004372), ("tiered_price", 0.00045)]
)
def test_a_call_has_its_true_price(play, name, cost):
    assert play(name)[1].usage.cost == pytest.approx(cost)


def test_the_tier_that_answered_sets_the_price_and_is_no_part_of_a_player(play, server):
    play("flex_tier_cost")
    run, _ = play("flex_tier_cost", ",extra.service_tier=priority", episodes=2)
    assert [request["service_tier"] for request in server.requests] == ["flex", "priority"]
    assert coopbench.leaderboard(run).boards[0].players[0].cost == pytest.approx(2 * 0.005625)
