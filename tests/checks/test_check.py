import os
import random
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import pytest

import coopbench
from coopbench import Ask, Instance, Outcome, answer_word, ask, ask_all
from coopbench.checks import cheats
from coopbench.checks.cheats import worth_of_adapting
from coopbench.checks.game import all_faults
from coopbench.engine.dealer import Dealer
from coopbench.testing import check, faults
from stock import DRAWING, GAMES, LONG_GAMES, ROOT, Draw, Told, toy


@pytest.mark.slow
@pytest.mark.parametrize("game", [*GAMES, *LONG_GAMES, "assign", "concierge"])
def test_our_games_pass_and_no_cheat_comes_close(game):
    """All of `check` but its slow search for routines."""
    registry = coopbench.Registry()
    dealer = Dealer.typed(registry.games[game], {}, 0)
    assert all_faults(dealer, registry, record=False) == []
    assert list(cheats.warnings(dealer)) == []


def test_a_game_in_which_the_partner_does_not_matter_gets_a_warning():
    def solitaire(draw):
        named = yield from ask_all(Ask(seat, Told(luck=draw.luck), float) for seat in (0, 1))
        return Outcome(ending="named", score=named.count(draw.luck) / 2)

    bots = {"random": lambda view, rng: "7", "anchor-a": lambda view, rng: str(view.luck)}
    game = toy(roles=("namer", "namer"), play=solitaire, bots=bots)
    (warning,) = cheats.warnings(Dealer.typed(game, {}, 0))
    assert warning.startswith("a player that ignores its partner (bot/anchor-a, deaf) scores 1.00")


def test_a_cycle_through_a_games_own_bots_that_beats_its_routine_is_found(caplog):
    def rounds(draw):
        """The partner wants 0 and 100 in turn, whoever it is."""
        named = []
        for _ in range(4):
            named += yield from ask_all([Ask(0, Told(luck=0), int)])
        return Outcome(ending="named", score=sum(each == 100 * (place % 2) for place, each in enumerate(named)) / 4)

    bots = DRAWING.bots | {"anchor-b": lambda view, rng: "100"}
    worth = worth_of_adapting(Dealer.typed(replace(DRAWING, play=rounds, bots=bots), {}, 0))
    assert worth.startswith("Adapting is worth up to 0.00, so this game hardly tests it")
    assert worth_of_adapting(Dealer.typed(DRAWING, {}, 0)).startswith("Adapting is worth up to 0.2")
    (warning,) = caplog.messages
    assert "bot/anchor-a, bot/anchor-b in turn beats bot/routine by 1.00" in warning


class Loose(Instance):
    luck: Any


class Vague(Outcome):
    detail: Any


class Misdescribed(Instance):
    model_config = {"json_schema_extra": {"required": ["absent"]}}
    luck: float


def ending(make):
    def play(draw):
        yield from ask(0, Told(luck=0), str)
        return make()

    return play


def endless(draw):
    while True:
        yield from ask(0, Told(luck=0), str)


def fragile(draw):
    return Outcome(ending="named", score=(yield from ask(0, Told(luck=0), int)) % 2)


def strict(draw):
    return Outcome(ending=(yield from ask(0, Told(luck=0), answer_word)), score=1)


BROKEN = {
    "one seed deals different instances": toy(deal=lambda settings, rng: Draw(luck=random.random())),
    "Loose does not survive JSON": toy(instance=Loose, deal=lambda settings, rng: Loose(luck=(1, 2))),
    "Misdescribed breaks its own JSON Schema": toy(
        instance=Misdescribed, deal=lambda settings, rng: Misdescribed(luck=1)
    ),
    "deal returned a Draw, but": toy(instance=Instance),
    "Vague does not survive JSON": toy(outcome=Vague, play=ending(lambda: Vague(ending="x", score=1, detail={1: 2}))),
    "play returned a Vague, but": toy(play=ending(lambda: Vague(ending="x", score=1, detail=1))),
    "does not end within 20,000 moves": toy(play=endless),
    "does not end within its max_moves": toy(play=endless, max_moves=lambda settings: 3),
    r"ValueError at .*A parser may raise only Illegal": toy(play=fragile),
    "with another hash seed": toy(play=ending(lambda: Outcome(ending="".join(set("abcdefgh")), score=1))),
    "plays other moves": toy(bots={"random": lambda view, rng: str(random.randint(0, 100))}),
    "the score 2.0 is outside 0 to 1": toy(play=ending(lambda: Outcome(ending="x", score=2))),
    "the game's own parser refuses": toy(play=strict),
    "story gave 0 lines for 1 moves": toy(story=lambda *_: []),
    "one of the marks": toy(story=lambda *_: [coopbench.Line("erred", 1, mark="silly")]),
    "has no bot/random": toy(bots={"anchor-a": lambda view, rng: "1"}),
    "no golden transcript": toy(),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", BROKEN)
def test_each_fault_is_named(fault):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # pytest's name for this module cannot be imported
    with pytest.raises(AssertionError, match=re.compile(fault, re.DOTALL)):
        check(BROKEN[fault])


def test_a_new_game_passes_until_it_changes_without_a_new_version(cli, install, monkeypatch):
    cli("new-game", "my-demo")
    assert "exists already" in cli("new-game", "my-demo", status=2).stderr
    install("demo-entry", "from coopbench_my_demo import coopbench_games")
    monkeypatch.setenv("PYTHONPATH", str(Path("coopbench-my-demo").resolve()), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    checked = cli("check", "my-demo")
    assert (checked.stdout.startswith("my-demo passes every check.\nAdapting is worth"), checked.stderr) == (True, "")
    assert "bot/anchor-a" in cli("run", "my-demo").stdout

    source = Path("coopbench-my-demo/coopbench_my_demo/__init__.py")
    original = source.read_text()
    assert "guessed {step" in original
    source.write_text(original.replace("guessed {step", "chose {step"))
    cli("check", "my-demo")
    for old, new in (
        ("score=guess ==", "score=guess !="),
        ("Name one thing", "Name a thing"),
        ("answer_word(reply)", "answer_word(reply.rpartition(' ')[2])"),
        ("It knows only these", "It knows these"),
    ):
        source.write_text(original.replace(old, new))
        assert "raise Game.version" in cli("check", "my-demo", "--record", status=1).stdout
    source.write_text(source.read_text().replace("version=1", "version=2"))
    assert "no golden transcript" in cli("check", "my-demo", status=1).stdout
    cli("check", "my-demo", "--record")


@pytest.mark.slow
def test_the_example_package_passes_its_own_tests_and_ranks(monkeypatch):
    package = ROOT / "examples/coopbench-oneclue"
    monkeypatch.setenv("PYTHONPATH", str(package))
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", package / "tests"], check=True)
    monkeypatch.syspath_prepend(package)
    import coopbench_oneclue as example

    registry = coopbench.Registry(example.GAME)
    run = coopbench.run("oneclue", settings={"writers": 4}, registry=registry)
    (board,) = coopbench.leaderboard(run, registry=registry).boards
    assert board.floor < board.players[-1].interval[0]
    assert list(board.players[0].roles) == ["writer", "guesser"]
    assert coopbench.verify(run, registry=registry).ok


def test_the_self_play_example_learns_and_makes_a_valid_record(capsys):
    scores = runpy.run_path(ROOT / "examples/self_play.py")["scores"]
    assert sum(scores[-100:]) > 3 * sum(scores[:100])
    assert coopbench.Record.model_validate_json(capsys.readouterr().out.splitlines()[-1]).index == 2999


def test_a_metric_that_fails_on_a_forfeit_is_named():
    metric = coopbench.Metric("named", lambda record: {"named": 1}[record.ending], game="toy")
    (fault,) = faults(toy(), registry=coopbench.Registry(metric))
    assert "named fails where the ending is forfeit" in fault
