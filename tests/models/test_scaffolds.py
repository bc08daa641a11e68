import json
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import coopbench
from coopbench import Agent, UsageError
from servers import completion, error, legal_move
from stock import ROOT, SHORT, wait_until

PRICES = "price_in=0,price_out=1000"
CALL = 0.01
"""What a call costs at those prices."""


@pytest.fixture(autouse=True)
def documented_agents():
    page = (ROOT / "docs/agents.md").read_text("utf-8")
    Path("scaffolds.py").write_text(re.search(r"# scaffolds.py\n(.*?)```", page, re.DOTALL)[1])


def agent(name, server, options=PRICES):
    return f"python/scaffolds.py:{name},name={name},version=1,model={server.player(options=options)}"


def play(players, **arguments):
    return coopbench.run("gbs", players=players, **{"episodes": 6, "settings": SHORT, "out": "out"} | arguments)


def test_a_reworded_prompt_is_paired_with_the_original_and_shown_as_it_was_sent(server):
    run = play([server.player(options=PRICES), agent("reworded", server)])
    (board,) = coopbench.leaderboard(run).boards
    assert [each.instances for each in board.differences] == [6] and coopbench.verify(run).ok
    assert sum(player.cost for player in board.players) == pytest.approx(CALL * len(server.requests))
    record = next(each for each in coopbench.load(run) if "reworded" in each.players)
    (call,) = record.moves[0].calls
    assert "Think of your partner" in call.messages[0]["content"] and "Think of" not in record.moves[0].prompt
    firsts = Counter(each["seed"] for each in server.requests if len(each["messages"]) == 1)
    assert list(firsts.values()) == [2] * 6
    assert "Think of your partner" in "".join(coopbench.show(run, record.id))
    assert "Think of your partner" in coopbench.render(run, format="html")
    chats = [json.loads(line) for line in coopbench.export(run, format="chat")]
    sent = [each["messages"] for each in server.requests]
    assert all(each["messages"][:-1] in sent for each in chats if each["player"] == "reworded")


def test_a_rewording_that_matches_nothing_is_not_paid_for_or_ranked(server):
    run = coopbench.run("assign", players=agent("reworded", server), episodes=1, out="out")
    assert not server.requests and all("do not have the phrase" in reason for reason in run.unfinished)
    assert not run.complete


def test_an_edit_to_what_was_sent_fails_verify(server):
    play(agent("reworded", server), episodes=1)
    path = Path("out/episodes.jsonl")
    path.write_text(path.read_text().replace("Think of your partner", "Think of nothing", 1))
    assert "checksum" in coopbench.verify("out").problems[0]


def test_a_vote_gets_three_samples_and_their_retries_and_plays_the_majority(server, quick_retries):
    script = [completion("Answer: 7"), error(503, "busy"), completion("Answer: 9"), completion("So be it.\nAnswer: 9")]
    server.respond = lambda request: script[(len(server.requests) - 1) % 4]
    run = play(agent("vote", server), episodes=1, settings={"games": 1, "max_rounds": 1})
    move = next(coopbench.load(run)).moves[0]
    assert (move.read, len(move.calls), move.usage.output_tokens) == ("9", 3, 30)
    assert run.spent == move.usage.cost == pytest.approx(3 * CALL)
    assert len({each["seed"] for each in server.requests}) == 3


@pytest.mark.parametrize("concurrency", [1, 16])
def test_the_limit_holds_over_several_calls_a_move_and_over_a_resume(server, concurrency):
    player = agent("vote", server, f"{PRICES},max_tokens=10")
    for limit in 0.205, 0.205, 0.405:
        run = play(player, max_cost=limit, concurrency=concurrency)
        assert not run.complete and run.spent == pytest.approx(CALL * len(server.requests))
        assert limit <= run.spent <= limit + CALL


@pytest.mark.slow
@pytest.mark.parametrize(("how", "paid_again"), [(signal.SIGKILL, 2), (signal.SIGINT, 0)])
def test_after_a_stop_only_the_move_in_flight_is_paid_again_and_the_notes_are_as_they_were(server, how, paid_again):
    def respond(request):
        server.delay = 2 if len(server.requests) == 8 else 0  # the second call of the fourth move
        return completion(legal_move(request))

    whole = play(agent("Notes", server), episodes=1, out="whole")
    calls = len(server.requests)
    server.requests.clear()
    server.respond = respond
    flags = [f"--set={key}={value}" for key, value in SHORT.items()]
    command = ["run", "gbs", "-p", agent("Notes", server), "--episodes", "1", "--out", "out", *flags]
    with subprocess.Popen([sys.executable, "-m", "coopbench", *command]) as process:
        wait_until(lambda: len(server.requests) == 8)
        process.send_signal(how)
    run = play(agent("Notes", server), episodes=1)
    assert len(server.requests) == calls + paid_again and run.spent >= CALL * len(server.requests) - 1e-9
    assert [each.checksum for each in coopbench.load(run)] == [each.checksum for each in coopbench.load(whole)]
    assert coopbench.verify(run).ok


def test_an_agent_cannot_turn_a_providers_fault_into_a_score_and_its_calls_are_still_counted(server):
    def stubborn(request):
        request.call(request.messages)
        try:
            return request.call(request.messages)
        except Exception:
            return "25"

    server.respond = lambda request: completion("25") if len(server.requests) % 2 else error(400, "refused")
    for _ in range(2):
        run = play(Agent(stubborn, model=server.player(options=PRICES), version=1), episodes=1)
    assert not list(coopbench.load(run)) and run.spent == pytest.approx(2 * CALL)


@pytest.mark.parametrize(
    ("messages", "options", "cause"),
    [
        ([], {}, "model=BACKEND/MODEL"),
        ([{"role": "assistant", "content": "25"}], {"model": "URL"}, "the last is the user's"),
        (None, {"model": "URL", "timeout": 0.2}, "neither replied nor called"),
    ],
)
def test_an_agents_own_slip_is_named_and_is_no_refusal(server, messages, options, cause):
    def slipping(request):
        return wait_until(lambda: server.requests) if messages is None else request.call(messages)

    options = {key: server.player() if value == "URL" else value for key, value in options.items()}
    run = play(Agent(slipping, **options), episodes=1)
    server.requests.append("so that it ends")
    assert cause in " ".join(run.unfinished)
    assert json.loads(Path("out/journal.jsonl").read_text().splitlines()[-1])["cause"] == "episode"


def test_the_model_is_part_of_who_the_agent_is_and_must_be_a_model(server):
    players = [f"python/scaffolds.py:vote,version=1,model={server.player(each)}" for each in "mn"]
    assert len({team.players[0] for team in play(players, dry_run=True).teams}) == 2
    for wrong in "bot/random", "human", "python/scaffolds.py:vote":
        with pytest.raises(UsageError, match="names a language model"):
            play(f"python/scaffolds.py:vote,model={wrong}")
