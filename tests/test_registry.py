import json

import coopbench
from stock import toy

GAME = """
    from dataclasses import replace
    import coopbench, coopbench_gbs

    {decorator}
    def {hook}():
        return [replace(coopbench_gbs.GAME, name="{name}", {changes})]
"""


def game(name, hook="coopbench_games", decorator="@coopbench.hookimpl", changes=""):
    return GAME.format(name=name, hook=hook, decorator=decorator, changes=changes)


def test_broken_plugins_are_named_with_their_causes_and_spare_the_rest(install, cli):
    install("a-crashes", "import no_such_module")
    install("b-misspelt", game("one", hook="coopbench_gmaes"))
    install("c-unmarked", game("two", decorator=""))
    install("d-twin", game("twin"))
    install("e-twin", game("twin"))
    install("f-wrong", game("three", hook="coopbench_metrics"))
    install("g-sound", game("sound"))

    failures = cli("list").stdout.split("Plugins that failed\n")[1]
    assert "a-crashes: a_crashes: ModuleNotFoundError: No module named 'no_such_module'" in failures
    assert (
        "b-misspelt: b_misspelt: UsageError: unknown hook 'coopbench_gmaes'; did you mean 'coopbench_games'?"
        in failures
    )
    assert "c-unmarked: c_unmarked: UsageError: coopbench_games lacks the decorator" in failures
    assert "d-twin: the game 'twin' is claimed by" in failures
    assert "e-twin: the game 'twin' is claimed by" in failures
    assert "f-wrong: f_wrong: UsageError: coopbench_metrics returned a Game, not a Metric" in failures
    assert "sound with its partner pool" in cli("run", "--episodes", 1, "--set", "games=1").stdout
    assert "No module named 'no_such_module'" in cli("check", "crashes", status=2).stderr
    assert "is claimed by" in cli("run", "twin", status=2).stderr


def test_a_game_that_raises_fails_its_own_episodes_only(install, cli):
    install("raises", game("raises", changes="bots={'random': lambda view, rng: 1 / 0}"))
    done = cli("run", "raises", "wordsync", "--episodes", 2, "--out", "out", status=1)
    assert "raises raised ZeroDivisionError" in done.stderr
    boards = json.loads(cli("leaderboard", "out", "--format", "json").stdout)["boards"]
    assert {board["game"]: board["players"][0]["rank"] for board in boards} == {"raises": None, "wordsync": 1}


def test_a_game_needs_no_package_and_its_run_ranks_without_it():
    run = coopbench.run("toy", episodes=5, registry=coopbench.Registry(toy()))
    assert "toy" not in coopbench.Registry().games
    results = coopbench.leaderboard(run)
    assert results.boards[0].players[0].rank == 1
    assert results.notes == ()
    assert "Replays" in coopbench.render(run, format="html")
