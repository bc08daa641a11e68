"""What a release has offered keeps working: its public surface, and the files that it wrote."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

from pydantic import BaseModel

import coopbench
import coopbench.testing
from coopbench.cli import main
from coopbench.contracts.hooks import Hooks
from servers import completion
from stock import ROOT


def arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
        optional = "" if each.default is each.empty else " optional"
        if each.name != "self":
            yield f"{name}({each.name}{position}{optional})"


def members(name, kind):
    if issubclass(kind, BaseModel):
        yield from (f"{name}.{field}" for field in kind.model_fields)
    elif dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind))
    for member, value in vars(kind).items():
        if not member.startswith(("_", "model_")):
            yield f"{name}.{member}"
            yield from arguments(f"{name}.{member}", value) if inspect.isfunction(value) else ()


def surface():
    for module in coopbench, coopbench.testing:
        for name in module.__all__:
            yield (full := f"{module.__name__}.{name}")
            value = getattr(module, name)
            yield from arguments(full, value) if inspect.isfunction(value) else ()
            yield from members(full, value) if inspect.isclass(value) else ()
    yield from (f"hook {name}" for name in vars(Hooks) if name.startswith("coopbench_"))
    for name, command in main.commands.items():
        yield f"command {name}"
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)
    registry = coopbench.Registry()
    yield from (f"coopbench.Registry.{name}" for name in vars(registry) if not name.startswith("_"))
    yield from (f"option {each.name} {name}" for each in registry.backends for name in each.options.model_fields)
    yield from (f"setting {game.name} {name}" for game in registry.games for name in game.settings.model_fields)
    yield from (f"bot {game.name} {name}" for game in registry.games for name in game.bots)
    yield from (f"metric {metric.game} {metric.name}" for metric in registry.metrics)


def test_no_public_name_argument_or_flag_goes_away_or_appears_unlisted():
    promised, offered = set((ROOT / "tests/data/surface.txt").read_text().splitlines()), set(surface())
    assert not promised - offered, "released programs use these"
    assert not offered - promised, "add these to tests/data/surface.txt if they are meant to be public for good"


def test_a_folder_of_format_1_loads_ranks_resumes_and_verifies(server):
    shutil.copytree(ROOT / "tests/data/format-1", "old")
    before = list(coopbench.load("old"))
    assert [record.ending for record in before] == ["guessed", "forfeit", "none_solved", "none_solved", "matched"]
    standings = [board.players[0] for board in coopbench.leaderboard("old").boards]
    assert [(each.rank, each.score) for each in standings] == [(1, 0.5), (1, 0), (None, 1)]
    (problem,) = coopbench.verify("old").problems
    assert "is planned, but missing" in problem

    server.respond = lambda request: completion("ocean")
    players, settings = server.player("scripted"), {"games": 1, "max_rounds": 2}
    run = coopbench.run(
        ["codenames", "gbs", "wordsync"], players=players, partners="self", episodes=2, settings=settings, out="old"
    )
    assert run.complete
    assert len(server.requests) == 1
    assert list(coopbench.load("old"))[:-1] == before
    assert coopbench.verify("old").ok
    assert all(board.players[0].rank == 1 for board in coopbench.leaderboard("old").boards)
    assert json.loads(Path("old/run.json").read_text())["schema_version"] == 1
