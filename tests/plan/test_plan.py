import sys
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from stock import toy

R, A, B, C = "bot/random", "bot/anchor-a", "bot/anchor-b", "bot/anchor-c"
THREE = coopbench.Registry(toy(roles=("player",) * 3, bots=dict.fromkeys(["random", "anchor-a"], toy().bots["random"])))


def teams(game, **arguments):
    return {team.players for team in coopbench.run(game, dry_run=True, **arguments).teams}


def test_a_player_takes_each_role_with_each_of_the_panel():
    kinds = [f"panel/{kind}" for kind in ("minilm", "mpnet", "associative", "few-words")]
    assert teams("codenames", players=R) == {team for kind in kinds for team in ((R, kind), (kind, R))}
    assert teams("codenames", players=R, role="guesser") == {(kind, R) for kind in kinds}


def test_each_other_is_every_ordered_pairing_and_self_only_oneself():
    assert teams("wordsync", players=[R, A], partners="each-other") == {(R, R), (R, A), (A, R), (A, A)}
    assert teams("wordsync", players=[R, A], partners="self") == {(R, R), (A, A)}


def test_with_one_role_the_two_alternate_in_both_orders():
    assert teams("toy", players=R, partners=A, registry=THREE) == {(R, A, R), (A, R, A)}


def test_a_game_can_choose_its_seatings():
    assert teams("gbs", players=R, partners=A, settings={"group_size": 4}) == {(R, A, A, A)}


def test_seats_make_exactly_one_team():
    assert teams("gbs", seats=[R, B, B]) == {(R, B, B)}


def test_a_person_never_holds_two_seats():
    assert teams("toy", players="human", partners=A, registry=THREE) == {("human", A, A), (A, "human", A)}


def test_a_setting_goes_to_every_game_that_has_it_unless_it_names_one():
    run = coopbench.run(
        ["gbs", "wordsync"],
        seats=[R, R],
        episodes=1,
        settings={"group_size": "2", "max_rounds": "3", "gbs.max_rounds": "2", "gbs.targets": "60, 70"},
    )
    gbs, wordsync = (record.terms.settings for record in coopbench.load(run))
    assert (gbs["max_rounds"], gbs["targets"], gbs["games"], wordsync["max_rounds"]) == (2, [60, 70], 2, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": "codename"}, "did you mean 'codenames'"),
        ({"partners": "bot/anchor"}, "did you mean 'bot/anchor-"),
        ({"partners": "eachother"}, "did you mean 'each-other'"),
        ({"partners": "locl/m"}, "did you mean 'local'"),
        ({"partners": "opnai/gpt-4o"}, "did you mean 'openai'"),
        ({"partners": "local/x,base_url=http://127.0.0.1:1,temprature=1"}, "did you mean 'temperature'"),
        (
            {"partners": "local/x,base_url=http://127.0.0.1:1,max_tokens=many"},
            "max_tokens: Input should be a valid integer",
        ),
        ({"partners": "local/x"}, "base_url="),
        ({"partners": "local/x,base_url=127.0.0.1:1"}, "write it like http://"),
        ({"partners": "local/m,base_url=http://127.0.0.1:1,temperature=1"}, "two players are named 'local/m'"),
        ({"partners": "openai/gpt-4o-mini"}, "needs OPENAI_API_KEY"),
        ({"partners": "local/x,base_url=http://127.0.0.1:1,api_key_env=NO_SUCH_KEY"}, "NO_SUCH_KEY is not set"),
        pytest.param({"partners": "hf/./nowhere"}, "no such folder", marks=pytest.mark.slow),
        ({"partners": "bot/random,name=self"}, "cannot be named"),
        ({"settings": {"max_round": 3}}, "did you mean 'max_rounds'"),
        ({"settings": {"opening": "dealed"}}, "'free' or 'dealt'"),
        ({"settings": {"validator": "dictonary"}}, "did you mean 'dictionary'"),
        ({"settings": {"language": "xx"}, "partners": "self"}, "no language 'xx'"),
        ({"role": "guesser"}, "unknown wordsync role"),
        ({"seats": [R, R]}, "goes without -p"),
        ({"episodes": 0}, "episodes"),
        ({"concurrency": 0}, "--concurrency"),
        ({"max_cost": 1}, "needs the price of local/m"),
    ],
)
def test_a_mistake_is_refused_before_any_call_or_file(server, arguments, message):
    with pytest.raises(UsageError, match=message):
        coopbench.run(**{"games": "wordsync", "players": server.player(), **arguments})
    assert not server.requests
    assert not Path("runs").exists()


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UsageError, match=r"pip install '\.\[hf\]'"):
        coopbench.run(players="hf/some/model")
