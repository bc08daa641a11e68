import json
from pathlib import Path

import pytest

import coopbench
from coopbench import Backend, Options, Player, Registry, Reply, UsageError
from servers import completion, legal_move

PROMPT = "Be brief, be kind, and mind the gap"
GAME = {"games": "codenames", "episodes": 2, "partners": "bot/anchor-a"}


@pytest.fixture
def server(server):
    def respond(request):
        spoken = [each for each in request["messages"] if each["role"] != "system"]
        move = legal_move(request | {"messages": spoken})
        return completion("no idea" if request["messages"][0]["content"] == "Be useless" else move)

    server.respond = respond
    return server


@pytest.mark.parametrize("backend", ["local", "openai"])
def test_it_is_sent_first_stored_once_and_shown(server, monkeypatch, backend):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-key")
    Path("kind.txt").write_text(f"\ufeff{PROMPT}\r\n", "utf-8")
    run = coopbench.run(**GAME, players=server.player(options="system=@kind.txt", backend=backend), out="out")
    assert [request["messages"][0] for request in server.requests] == [{"role": "system", "content": PROMPT}] * 4
    assert sum(path.read_text().count(PROMPT) for path in Path("out").glob("*.json*")) == 1
    assert coopbench.leaderboard(run).boards[0].players[0].name == f"{backend}/m+kind"
    assert PROMPT in "\n".join(coopbench.show(run, "1")) and PROMPT in coopbench.render(run, format="html")
    for line in map(json.loads, coopbench.export(run, format="chat")):
        sent = [request["messages"] for request in server.requests]
        assert (line["messages"][:-1] in sent) == (line["player"] != "bot/anchor-a")
    assert coopbench.verify(run).ok
    Path("out/run.json").write_text(Path("out/run.json").read_text().replace("be kind", "be mean"))
    assert "system prompt" in coopbench.verify(run).problems[0]


def test_it_identifies_the_player_by_its_text_and_may_hold_commas(server):
    Path("kind.txt").write_text(PROMPT)
    coopbench.run(**GAME, players=server.player(options="name=a,system=@kind.txt,temperature=0"), out="out")
    coopbench.run(**GAME, players=server.player(options=f"name=a,system={PROMPT},temperature=0"), out="out")
    assert len(server.requests) == 4
    Path("kind.txt").write_text("Another")
    with pytest.raises(UsageError, match="system is hash"):
        coopbench.run(**GAME, players=server.player(options="name=a,system=@kind.txt,temperature=0"), out="out")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "names"),
    [
        ('system = ["", "@kind.txt", "Be useless"]', ["local/m", "local/m+kind", "local/m+be-useless-"]),
        ('[options.system]\nnone = ""\nb = "@kind.txt"\nc = "Be useless"', ["local/m+none", "local/m+b", "local/m+c"]),
    ],
)
def test_one_suite_ranks_three_prompts_with_paired_differences(server, sweep, names):
    Path("suites").mkdir()
    Path("suites/kind.txt").write_text(PROMPT)
    Path("suites/s.toml").write_text(f'games = "codenames"\nepisodes = 40\n[options]\n{sweep}')
    run = coopbench.run(suite="suites/s.toml", players=server.player(), partners=["panel", server.player("other")])
    (board,) = coopbench.leaderboard(run).boards
    assert all(player.name.startswith(name) for player, name in zip(board.players[2:], names[2:], strict=True))
    assert {player.name for player in board.players[:2]} == set(names[:2])
    assert [player.rank for player in board.players] == [1, 1, None]
    assert [each.interval[0] > 0 for each in board.differences] == [False, True, True]
    assert {each["messages"][0]["role"] for each in server.requests if each["model"] == "other"} == {"user"}


def test_a_dry_run_counts_it(server):
    def estimate(options):
        (team,) = coopbench.run(**GAME, role="guesser", players=server.player(options=options), dry_run=True).teams
        return team.estimate.input_tokens

    assert estimate("system=" + "word " * 100) - estimate("") == pytest.approx(2 * 100, abs=10)


@pytest.mark.parametrize(
    ("options", "message"),
    [("system=@missing.txt", "cannot read"), ("system=@empty.txt", "is empty"), ("system=use abc-123-secret", "a key")],
)
def test_a_bad_prompt_is_refused(server, monkeypatch, options, message):
    monkeypatch.setenv("MY_KEY", "abc-123-secret")
    Path("empty.txt").write_text("\n")
    with pytest.raises(UsageError, match=message):
        coopbench.run(**GAME, players=server.player(options=options))


def test_a_back_end_that_has_its_own_system_option_keeps_it():
    class Own(Options):
        system: str = ""

    class Echo(Player):
        def __init__(self, model, options):
            self.system = options.system

        async def reply(self, request):
            return Reply(text=f"{self.system} {request.messages[0]['role']}")

    registry = Registry(Backend(name="own", summary="", connect=Echo, options=Own))
    record = next(coopbench.load(coopbench.run(**GAME, players="own/m,system=mine", registry=registry)))
    assert (record.players[0], record.moves[0].reply) == ("own/m", "mine user")


@pytest.mark.parametrize(
    ("options", "field", "names", "sent"),
    [
        ('reasoning_effort = ["low", "high"]', "reasoning_effort", ["reasoning_effort=low", "reasoning_effort=high"], ["low", "high"]),
        ("temperature = {cold = 0, warm = 1}", "temperature", ["cold", "warm"], [0, 1]),
        ('extra = {top_k = [1, 5], stop = ["a", "b"], stop_token_ids = [1, 2]}', "top_k", ["top_k=1", "top_k=5"], [1, 5]),
        ('extra = [{verbosity = "low"}, {verbosity = "high"}]', "verbosity", ["verbosity=low", "verbosity=high"], ["low", "high"]),
        ('max_tokens = [5, 9]\nsystem = {a = "A"}', "max_tokens", ["max_tokens=5+a", "max_tokens=9+a"], [5, 9]),
    ],
)  # fmt: skip
def test_any_option_can_be_swept_and_a_partner_gets_none_of_its_values(server, options, field, names, sent):
    Path("sweep.toml").write_text(f'games = "wordsync"\nepisodes = 1\n[options]\n{options}')
    run = coopbench.run(suite="sweep.toml", players=[server.player(), "bot/random"], partners=server.player("partner"))
    ranked = {player.name for player in coopbench.leaderboard(run).boards[0].players}
    assert ranked == {"bot/random", *(f"local/m+{name}" for name in names)}
    assert {request[field] for request in server.requests if request["model"] == "m"} == set(sent)
    partners = {request.get(field) for request in server.requests if request["model"] == "partner"}
    assert partners.isdisjoint(sent)


def test_a_player_that_sets_a_swept_option_itself_plays_once(server):
    Path("sweep.toml").write_text('games = "wordsync"\n[options]\ntemperature = [0, 1]')
    run = coopbench.run(suite="sweep.toml", players=server.player(options="temperature=2"), dry_run=True)
    assert {team.players[0] for team in run.teams} == {"local/m"}
