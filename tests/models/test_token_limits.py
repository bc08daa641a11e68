"""Only the user's own limit, and the model's own maximum, count against a player."""

import json
from pathlib import Path
from random import Random

import pytest

import coopbench
from coopbench import UsageError
from dialects import Ollama
from servers import completion, counted, legal_move
from stock import LONG_GAMES, one_move, results

pytestmark = pytest.mark.usefixtures("quick_retries")


def limited(server, most):
    """A model that would write 200, 600 or 2,000 tokens, on a server that allows it `most`."""

    def respond(request):
        wanted = Random(json.dumps(request["messages"])).choice([200, 600, 2000])
        allowed = min(most, request.get("max_tokens", most))
        response = server.answer(request) if wanted <= allowed else completion("Let me", "length")
        return counted(response, 24, min(wanted, allowed))

    server.respond = respond


def run(server, options="", out="out", **arguments):
    player = server.player(options=f"price_in=0,price_out=1000,{options}")
    return coopbench.run("codenames", players=player, out=out, **{"episodes": 20, "concurrency": 1} | arguments)


@pytest.mark.parametrize("options", ["", "max_tokens=1024"])
def test_a_servers_limit_gives_no_score_and_soon_stops_the_spending(server, options):
    limited(server, 1000)
    stopped = run(server, options)
    (reason,) = stopped.unfinished
    assert "the server cut a reply off at 1,000 tokens" in reason and "max_tokens" in reason
    assert all(move.status == "ok" for record in coopbench.load(stopped) for move in record.moves)
    assert (len(Path("out/waste.jsonl").read_text().splitlines()), len(server.requests) < 30) == (3, True)
    assert coopbench.leaderboard(stopped).boards[0].players[0].rank is None


@pytest.mark.parametrize("first", ["", "max_tokens=4000"])
def test_choosing_that_limit_afterwards_is_the_same_as_from_the_start_and_pays_for_nothing_twice(server, first):
    limited(server, 1000)
    fresh, calls = run(server, "max_tokens=1000", "fresh"), len(server.requests)
    run(server, first)
    later = run(server, "max_tokens=1000")
    assert (later.complete, len(server.requests), later.spent) == (True, 2 * calls, pytest.approx(fresh.spent))
    assert sorted(str(each["events"]) for each in results(later).values()) == sorted(
        str(each["events"]) for each in results(fresh).values()
    )
    assert coopbench.verify(later).ok
    assert run(server, "max_tokens=1000").spent == pytest.approx(fresh.spent)
    assert len(coopbench.leaderboard(later, fresh).boards[0].players) == 1
    for options in "", "max_tokens=2000":
        with pytest.raises(UsageError, match="cut off at 1,000 tokens, and scored so"):
            run(server, options)


def test_a_limit_below_a_stored_reply_is_refused(server):
    limited(server, 5000)
    run(server, episodes=3)
    with pytest.raises(UsageError, match="with 2,000 tokens, which max_tokens=1999 would have cut"):
        run(server, "max_tokens=1999")
    assert run(server, "max_tokens=2000", episodes=4).complete


@pytest.mark.parametrize("written", [3299, 3300, 3396])
def test_a_full_context_is_no_score_whatever_its_size(server, written):
    server.respond = lambda request: counted(completion("I", "length"), 700, written)
    assert one_move(server.player()) == (None, None)


@pytest.mark.parametrize("options", ["max_tokens=50", "extra.max_completion_tokens=50"])
def test_the_users_own_limit_counts_under_any_name(server, options):
    server.respond = lambda request: counted(completion("I", "length"), written=50)
    assert one_move(server.player(options=options))[0].status == "cut_off"


@pytest.mark.parametrize(("characters", "is_the_users"), [(2400, False), (8000, True)])
def test_without_usage_a_cut_is_the_users_only_if_the_text_is_that_long(server, characters, is_the_users):
    server.respond = lambda request: completion("x" * characters, "length", usage=False)
    assert (one_move(server.player(options="max_tokens=2000"))[0] is not None) == is_the_users


def test_the_models_own_maximum_counts_and_the_reply_is_not_sent_back(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    server.listing = {"data": [{"id": "m", "meta": {"n_ctx_train": 8192}}]}
    for player, written in (server.player(), 8092), (server.player("gpt-4o-mini", backend="openai"), 16_384):
        server.respond = lambda request, written=written: counted(completion("again and again", "length"), 100, written)
        move, _ = one_move(player, f"out{written}")
        assert (move.status, move.reply, move.reasoning) == ("cut_off", "", "again and again")


@pytest.mark.parametrize(
    ("default", "options", "asked"),
    [(4096, "", [None, 16_384]), (512, "", [None]), (4096, "extra.num_ctx=4096", [4096])],
)
def test_ollama_is_asked_for_more_room_unless_somebody_chose_its_context(server, default, options, asked):
    def respond(request):
        if "messages" not in request:
            about = {"general.architecture": "llama", "llama.context_length": 131_072}
            return 200, {"model_info": about, "models": [{"name": "M:latest", "context_length": default}]}
        room = request["options"].get("num_ctx", default)
        return Ollama().answer("28", "stop" if room > 5000 else "length", eval_count=min(5000, room - 100))

    server.respond, server.listing = respond, {"models": [{"name": "M:latest", "digest": "abc"}]}
    move, _ = one_move(server.player(options=options, backend="ollama"))
    assert [each["options"].get("num_ctx") for each in server.requests if "messages" in each] == asked
    assert (move is not None) == (len(asked) == 2)
    assert json.loads(Path("out/run.json").read_text())["players"]["ollama/m"]["origin"]["weights"]


def counting(server, count):
    """A competent player, whose server gives `count` of the tokens of GPT-4o's tokenizer."""
    import litellm

    def respond(request):
        text = "Well. " * 50 if len(server.requests) % 7 == 0 and len(request["messages"]) == 1 else legal_move(request)
        return counted(completion(text), count(litellm.token_counter("gpt-4o", messages=request["messages"])))

    server.respond = respond


@pytest.mark.parametrize("context", [200, 400, 500, 550])
def test_a_lone_prompt_that_the_server_shortens_gives_no_score(server, context):
    counting(server, lambda tokens: min(tokens, context))
    stopped = coopbench.run("hanabi", players=server.player(), episodes=5, out="out")
    assert not list(coopbench.load(stopped))
    assert all(f"shortened a prompt to {context} tokens" in reason for reason in stopped.unfinished)
    counting(server, lambda tokens: tokens)
    finished = coopbench.run("hanabi", players=server.player(), episodes=5, out="out")
    assert finished.complete


@pytest.mark.parametrize("game", [*LONG_GAMES, "gbs", "wordsync"])
@pytest.mark.parametrize("count", [lambda tokens: tokens, lambda tokens: 1000], ids=["true", "made up"])
def test_a_server_that_shortens_nothing_is_not_accused(server, game, count):
    counting(server, count)
    assert coopbench.run(game, players=server.player(), episodes=1 if game == "gbs" else 6).complete


def test_a_reply_without_an_ending_is_a_fault_where_the_server_names_others_even_in_a_later_command(server):
    server.respond = lambda request: (
        completion("Answer: oc", None) if len(server.requests) % 2 else server.answer(request)
    )
    assert run(server, episodes=2).complete
    server.respond = lambda request: completion("Answer: oc", None)
    assert not run(server, episodes=3).complete
    assert "Answer: oc" not in Path("out/episodes.jsonl").read_text()


def test_a_server_that_never_names_an_ending_is_believed_after_three_tries(server):
    server.respond = lambda request: completion(legal_move(request), None)
    assert run(server, episodes=6, role="guesser").complete
    assert len(server.requests) == 6 + 2
