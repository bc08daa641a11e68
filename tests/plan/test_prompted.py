"""Models as a panel, in a game that has no bots."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import cloudpickle
import pytest

import coopbench
from coopbench import Outcome, Prompted, Registry, UsageError, View, answer_message, answer_option, ask
from coopbench.testing import faults
from servers import completion
from stock import toy


class Chat(View):
    heard: str

    def prompt(self):
        return f"{self.heard}\nSay something, or choose: left, right."


def chatting(read, draw):
    said = yield from ask(0, Chat(heard=""), read)
    side = yield from ask(1, Chat(heard=f"It wrote: {said}"), partial(answer_option, options=["left", "right"]))
    return Outcome(ending=side, score=side == "left")


GAME = toy(
    bots={},
    stand_in=lambda view, rng: "left" if view.heard else "Message: Hello.",
    play=partial(chatting, answer_message),
    secrets=lambda draw, seat: f"The luck is {draw.luck}.",
    partners={"kind": Prompted(system="Be kind."), "curt": Prompted(system="Be curt.")},
)
REGISTRY = Registry(GAME)


@pytest.fixture
def server(server):
    def respond(request):
        is_kind = request["messages"][0]["content"] == "Be kind."
        return completion("Message: Hello." if "It wrote" not in str(request) else "left" if is_kind else "right")

    server.respond = respond
    return server


def run(server, out, partner="p", **arguments):
    given = {"players": server.player(), "panel_model": server.player(partner), "role": "namer", "episodes": 4}
    return coopbench.run("toy", **given | arguments, registry=REGISTRY, out=out)


def test_the_models_take_the_instances_in_turn_with_their_prompts_and_the_board_says_who_they_are(server):
    assert sum(team.estimate.calls for team in run(server, "out", dry_run=True).teams) == 8
    (board,) = coopbench.leaderboard(run(server, "out")).boards
    assert {name: each.score for name, each in board.players[0].partners.items()} == {"panel/kind": 1, "panel/curt": 0}
    assert "panel/kind is played by local/p." in coopbench.render("out", brief=True)
    assert (len(server.requests), board.references, coopbench.verify("out", registry=REGISTRY).ok) == (8, (), True)


def test_boards_with_different_partners_never_mix(server):
    folders = [run(server, "a"), run(server, "b", players=server.player("n")), run(server, "c", "other")]
    same, other = coopbench.leaderboard(*folders).boards
    assert [len(board.players) for board in (same, other)] == [2, 1]
    assert set(same.partners).isdisjoint(other.partners)
    with pytest.raises(UsageError, match="holds another panel/kind"):
        run(server, "a", "other")


def test_a_suite_names_a_panel_for_any_game_and_its_options_do_not_reach_it(server):
    Path("rude.txt").write_text("Be rude.")
    model = f'model = "{server.player("p")}"'
    Path("s.toml").write_text(
        f'episodes = 3\n[options]\nsystem = "Win."\n[panel.kind]\n{model}\n[panel.curt]\n{model}\n'
        f'[panel.rude]\n{model}\nsystem = "@rude.txt"'
    )
    done = coopbench.run("toy", suite="s.toml", players=server.player(), registry=REGISTRY, out="toy")
    prompts = {(each["model"], each["messages"][0]["content"]) for each in server.requests}
    assert prompts == {("m", "Win."), ("p", "Be kind."), ("p", "Be curt."), ("p", "Be rude.")} and done.complete
    coopbench.run("gbs", suite="s.toml", players="bot/anchor-a", out="gbs")
    (board,) = coopbench.leaderboard("gbs").boards
    assert (board.panel, board.partners, board.references) == (False, ("panel/kind", "panel/curt", "panel/rude"), ())


def test_with_secrets_it_has_told_and_only_the_player_is_told(server):
    (board,) = coopbench.leaderboard(run(server, "out", suite="explain")).boards
    assert board.players[0].told == 0.5
    assert {each["model"] for each in server.requests if "The luck is" in str(each)} == {"m"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"panel_model": None}, "name one with --panel-model"),
        ({"panel_model": "bot/random"}, "must be played by a model"),
        ({"players": ()}, "has no bots; name players with -p$"),
        ({"players": "local/m,base_url=http://127.0.0.1:1/v1,name=panel/x"}, "goes with --with"),
    ],
)
def test_a_panel_that_cannot_be_played_is_refused(server, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        run(server, "out", **arguments)


def test_a_suite_cannot_run_code_as_its_panel_and_bots_take_no_model(server):
    Path("s.toml").write_text('[panel.a]\nmodel = "python/a.py:b"')
    with pytest.raises(UsageError, match="never runs code"):
        coopbench.run("gbs", suite="s.toml")
    with pytest.raises(UsageError, match="is bots, so it takes no --panel-model"):
        coopbench.run("gbs", panel_model=server.player())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "fault"),
    [
        (answer_message, "no golden transcript"),
        (lambda reply: reply.strip()[:200], "thought before its reply"),
        (lambda reply: answer_message(reply).text, "as it was written"),
    ],
)
def test_check_needs_no_bots_and_sees_talk_that_leaks_or_is_not_quoted(read, fault):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # pytest's name for this module cannot be imported
    (found,) = faults(replace(GAME, play=partial(chatting, read)))
    assert fault in found


def test_without_bots_or_a_stand_in_check_and_the_estimate_say_what_they_cannot_do(server, caplog, monkeypatch):
    registry, players = Registry(replace(GAME, stand_in=None)), {"players": server.player()}
    planned = coopbench.run("toy", **players, panel_model=server.player("p"), registry=registry, dry_run=True)
    assert {team.estimate for team in planned.teams} == {None}
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    monkeypatch.setattr("coopbench.checks.golden.require_same", lambda *_: None)  # a toy has no golden transcript
    with caplog.at_level("INFO", "coopbench"):
        assert faults(replace(GAME, stand_in=None)) == []
    assert "No legal move was played" in caplog.text


def test_a_suite_that_changes_one_partner_keeps_the_others_and_a_mistyped_name_is_refused(server):
    Path("s.toml").write_text('[panel.curt]\nsystem = "Be kind."')
    assert coopbench.leaderboard(run(server, "out", suite="s.toml")).boards[0].players[0].score == 1
    assert {each.players[1] for each in coopbench.load("out")} == {"panel/kind", "panel/curt"}
    Path("s.toml").write_text('[panel.crt]\nsystem = "Be kind."')
    with pytest.raises(UsageError, match="did you mean 'curt'"):
        run(server, "typo", suite="s.toml")
