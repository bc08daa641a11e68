"""What a release has offered keeps working: its public surface, and the files that it wrote."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path
from random import Random

from pydantic import BaseModel

import coopbench
import coopbench.pettingzoo
import coopbench.testing
import coopbench_vectors
from coopbench.cli import main
from coopbench.contracts.hooks import Hooks
from servers import completion
from stock import ROOT, toy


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


def constructors():
    """Of the classes that are not pydantic models, whose fields are their arguments."""
    for name in "Agent", "Ask", "Forfeit", "Metric", "ProviderError", "Registry", "WordCache":
        yield from arguments(f"coopbench.{name}", getattr(coopbench, name).__init__)
    yield from arguments("coopbench.ProviderError.from_http", coopbench.ProviderError.from_http)


def attributes():
    """What can be read of the objects that are handed out, down through all that they hold."""
    registry = coopbench.Registry(toy(), toy(), toy(name="other"))
    run = coopbench.run(["wordsync", "codenames"], episodes=1, players=["bot/anchor-a", "bot/anchor-b"], out="surface")
    handed_out = {
        "Forfeit": coopbench.Forfeit((0,)),
        "ProviderError": coopbench.ProviderError(""),
        "Episode": next(coopbench.deal("other", registry=registry)),
        "Registry.failures[]": registry.failures[0],
        "Registry.games": registry.games,
        "Run": run,
        "Record": next(coopbench.load(run)),
        "Leaderboard": coopbench.leaderboard(run, analyses=True),
    }
    for name, value in handed_out.items():
        yield from readable(f"coopbench.{name}", value)
    yield from members("coopbench_vectors.space()", type(coopbench_vectors.space("minilm")))


def readable(name, value):
    if isinstance(value, tuple):
        for each in value:
            yield from readable(f"{name}[]", each)
    elif type(value).__module__.startswith("coopbench."):
        inherited = {*dir(BaseModel), *dir(Exception)}
        for attribute in dir(value):
            if not attribute.startswith("_") and attribute not in inherited:
                yield f"{name}.{attribute}"
                if attribute != "brief" and not (attribute == "outcome" and name.endswith("Episode")):
                    yield from readable(f"{name}.{attribute}", getattr(value, attribute))


def view_fields(game):
    """Back ends read `request.view`."""
    (episode,) = coopbench.deal(game)
    while not episode.done:
        request = episode.pending[0]
        yield from (f"view {game.name} {request.role} {name}" for name in type(request.view).model_fields)
        episode.submit(request.seat, game.bots["random"](request.view, Random(request.seed)))


def surface():
    for module in coopbench, coopbench.testing, coopbench.pettingzoo, coopbench_vectors:
        for name in module.__all__:
            yield (full := f"{module.__name__}.{name}")
            value = getattr(module, name)
            yield from arguments(full, value) if inspect.isfunction(inspect.unwrap(value)) else ()
            yield from members(full, value) if inspect.isclass(value) else ()
    yield from constructors()
    yield from attributes()
    yield from (f"hook {name}" for name in vars(Hooks) if name.startswith("coopbench_"))
    for name, command in main.commands.items():
        yield f"command {name}"
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)
    registry = coopbench.Registry()
    yield from (f"coopbench.Registry.{name}" for name in vars(registry) if not name.startswith("_"))
    yield from (f"option {each.name} {name}" for each in registry.backends for name in each.options.model_fields)
    for newest in registry.games:
        yield from (f"game {game.name}@{game.version}" for game in registry.games.versions(newest.name))
        yield from (f"setting {newest.name} {name}" for name in newest.settings.model_fields)
        yield from (f"bot {newest.name} {name}" for name in newest.bots)
        yield from view_fields(newest)
    for kind in "validators", "embedders", "importers", "executors":
        yield from (f"{kind[:-1]} {part.name}" for part in getattr(registry, kind))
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
    assert [(each.rank, each.score) for each in standings] == [(1, 0.5), (1, 0), (1, 1)]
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
    assert json.loads(Path("old/run.json").read_text())["schema_version"] == 3
