import json

import pytest

import coopbench
from dialects import DIALECTS, Anthropic, Gemini, Local, Ollama
from servers import completion, legal_move
from stock import SHORT, one_move


def by_tool(dialect, arguments):
    status, body = dialect.answer("")
    if isinstance(dialect, Anthropic):
        call = {"type": "tool_use", "id": "1", "name": "answer", "input": arguments}
        return status, body | {
            "content": [{"type": "text", "text": "I will call it."}, call],
            "stop_reason": "tool_use",
        }
    if isinstance(dialect, Gemini):
        body["candidates"][0]["content"]["parts"] = [{"functionCall": {"name": "answer", "args": arguments}}]
    elif isinstance(dialect, Ollama):
        body["message"]["tool_calls"] = [{"function": {"name": "answer", "arguments": arguments}}]
    else:
        call = {"id": "1", "type": "function", "function": {"name": "answer", "arguments": json.dumps(arguments)}}
        return completion(None, "tool_calls", tool_calls=[call])
    return status, body


def form_asked(request):
    fields = {name.lower().replace("_", "") for name in (*request, *request.get("generationConfig", ()))}
    if fields & {"responseformat", "format", "outputformat", "outputconfig", "responsemimetype"}:
        return "json"
    return "tool" if "tools" in fields else "text"


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.player)
@pytest.mark.parametrize("streams", [False, True], ids=["whole", "streamed"])
def test_a_model_that_answers_in_the_form_that_is_asked_plays_the_same_games_in_all_three(server, dialect, streams):
    def respond(request):
        move, form = legal_move({"model": "m", "messages": dialect.messages(request)}), form_asked(request)
        asked.add(form)
        if form == "tool":
            return by_tool(dialect, {"answer": move})
        return dialect.answer(json.dumps({"answer": move}) if form == "json" else move)

    server.respond, server.streams, played, players = respond, streams, [], set()
    for form in "text", "json", "tool":
        asked = set()
        player = f"{dialect.player},base_url={server.url}/v1,answers={form},extra.stream={json.dumps(streams)}"
        run = coopbench.run(["gbs", "assign"], players=player, episodes=2, settings=SHORT, out=form)
        records = sorted(coopbench.load(run), key=lambda each: (each.game, each.index))
        assert run.complete and asked == {form} and coopbench.verify(run).ok
        played.append([(each.score, [(move.prompt, move.reply) for move in each.moves]) for each in records])
        players.add(records[0].team[0].id)
    assert played[0] == played[1] == played[2] and len(players) == 3


@pytest.mark.parametrize(
    ("said", "move"),
    [
        ('{"reason": "It is 30 or so.", "answer": 25}', "25"),
        ('<think>Perhaps 3.</think>```json\n{"answer": "Answer: 25"}\n```', "25"),
        ("Answer: 25", "25"),
        ('{"answer": "25"}{"answer": "26"}', None),
        ('{"answer": null}', None),
        ('{"answer": ""}', None),
        ('["answer"]', None),
    ],
)
def test_json_is_read_as_its_answer_and_anything_else_as_the_models_own_text(server, said, move):
    server.respond = lambda request: completion(said)
    run = coopbench.run("gbs", players=server.player(options="answers=json"), episodes=1, settings=SHORT)
    assert next(coopbench.load(run)).moves[0].read == move


@pytest.mark.parametrize("dialect", [Local(), Anthropic(), Gemini(), Ollama()], ids=lambda dialect: dialect.player)
def test_without_the_option_a_tool_call_is_no_score_and_the_message_names_the_option(server, dialect, caplog):
    server.respond = lambda request: by_tool(dialect, {"answer": "25"})
    assert one_move(f"{dialect.player},base_url={server.url}/v1,attempts=1") == (None, None)
    assert "answers=tool" in caplog.text


def test_without_the_option_json_leaves_no_rank_and_the_board_names_the_option(server, caplog):
    server.respond = lambda request: completion('{"reason": "A third.", "answer": "25"}')
    (board,) = coopbench.leaderboard(coopbench.run("gbs", players=server.player(), episodes=1)).boards
    assert board.players[0].rank is None and board.players[0].unreadable_rate == 1
    assert "answers=json" in caplog.text and "answers=json" in " ".join(board.notes)
