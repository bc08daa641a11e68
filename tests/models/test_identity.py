"""Two models under one name are never one row in silence."""

import pytest

import coopbench
from coopbench import UsageError
from servers import ChatServer


def serving(server, model):
    server.respond = lambda request: (200, server.answer(request)[1] | {"model": model})


def run(server, episodes=1, out="out", options=""):
    player = server.player(options=options)
    return coopbench.run("codenames", players=player, partners="bot/anchor-a", episodes=episodes, out=out)


def test_the_model_that_answered_is_shown(server):
    serving(server, "checkpoint-500")
    assert coopbench.leaderboard(run(server)).boards[0].players[0].models == ("checkpoint-500",)
    assert "checkpoint-500" in coopbench.render("out", brief=True)


def test_another_model_cannot_extend_a_folder_unless_that_is_asked_for(server):
    serving(server, "one")
    run(server)
    serving(server, "two")
    assert "two answered, but its replies here are from one" in next(iter(run(server, 2).unfinished))
    assert coopbench.leaderboard("out").boards[0].players[0].models == ("one",)
    assert run(server, 2, options="any_model=true").complete
    assert "mixes the replies of several models: one (2), two (2)" in coopbench.leaderboard("out").boards[0].notes[0]


def test_a_second_checkpoint_at_the_same_address_is_refused_though_no_call_is_due(server):
    server.listing = {"data": [{"id": "m", "root": "/runs/checkpoint-500"}]}
    run(server)
    assert run(server).complete
    server.listing = {"data": [{"id": "m", "root": "/runs/checkpoint-1000"}]}
    with pytest.raises(UsageError, match="local/m is now another model"):
        run(server)
    assert len(server.requests) == 2


def test_another_server_that_says_nothing_of_its_model_gets_a_warning(server, caplog):
    run(server)
    with ChatServer() as other:
        run(other)
    assert "local/m has another base_url" in caplog.text


@pytest.mark.parametrize("differs_in", ["name", "weights", "nothing"])
def test_merged_folders_keep_different_models_apart(server, differs_in):
    for out in "one", "two":
        serving(server, out if differs_in == "name" else "m")
        server.listing = {"data": [{"id": "m", "root": out if differs_in == "weights" else "same"}]}
        run(server, out=out)
    results = coopbench.leaderboard("one", "two")
    players = results.boards[0].players
    assert [(player.finished, player.planned) for player in players] == [(2, 2)] * (1 if differs_in == "nothing" else 2)
    assert ("Two players are named local/m" in "".join(results.notes)) == (differs_in != "nothing")


def test_a_folder_of_unknown_weights_does_not_join_two_checkpoints(server):
    for out in "unknown", "one", "two":
        server.listing = None if out == "unknown" else {"data": [{"id": "m", "root": out}]}
        run(server, out=out)
    assert len(coopbench.leaderboard("unknown", "one", "two").boards[0].players) == 2
