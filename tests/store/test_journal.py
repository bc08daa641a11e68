import json
import shutil
from pathlib import Path
from random import Random

import jsonschema
import pytest

import coopbench
from coopbench import Backend, Player, ProviderError, Registry, Reply, UsageError
from servers import WORDS
from stock import results, schema

GAMES = {"gbs": {"games": 1, "max_rounds": 6}, "wordsync": {"validator": "none", "max_rounds": 6}}


class Fickle(Player):
    """Its replies depend on `mood`, so a move that is asked for twice shows in the records."""

    def __init__(self, mood, moves):
        self.mood, self.moves, self.asked = mood, moves, []

    async def reply(self, request):
        if request.move >= self.moves:
            raise ProviderError("enough", "stop_episode")
        self.asked.append(request)
        rng = Random(request.seed + self.mood)
        word = f"{rng.choice(WORDS)}{'xyz'[request.seat] * (request.move + 1)}"
        return Reply(text=word if "word" in request.messages[0]["content"] else str(rng.randint(0, 9)))


def run(game, out, mood, moves=100):
    player = Fickle(mood, moves)
    registry = Registry(Backend(name="fickle", summary="", connect=lambda *_: player))
    coopbench.run(
        game, players="fickle/m", partners="self", episodes=2, settings=GAMES[game], out=out, registry=registry
    )
    return player.asked


@pytest.fixture(params=GAMES)
def game(request):
    """A game whose folder `begun` is stopped after three rounds, and whose folder `whole` then went on from there."""
    run(request.param, "begun", mood=0, moves=3)
    run(request.param, shutil.copytree("begun", "whole"), mood=1)
    return request.param


def damaged(change):
    shutil.rmtree("damaged", ignore_errors=True)
    path = shutil.copytree("begun", Path("damaged")) / "journal.jsonl"
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))
    return path


def test_each_entry_keeps_to_the_schema_and_names_its_move(game):
    entries = [json.loads(line) for line in Path("begun/journal.jsonl").read_text().splitlines()]
    for entry in entries:
        jsonschema.validate(entry, schema("journal"))
    assert {entry["move"] for entry in entries if entry["kind"] == "reply"} == {0, 1, 2}


@pytest.mark.parametrize("seed", range(8))
def test_lines_that_are_doubled_or_in_any_order_are_mended(game, seed):
    rng = Random(seed)
    damaged(lambda lines: rng.sample(lines + rng.choices(lines, k=seed), len(lines) + seed))
    assert min(request.move for request in run(game, "damaged", mood=1)) == 3
    assert results("damaged") == results("whole")


@pytest.mark.slow
def test_any_lost_reply_or_look_up_is_refused_with_a_line_and_nothing_changes(game):
    for lost, line in enumerate(Path("begun/journal.jsonl").read_text().splitlines()):
        path = damaged(lambda lines, lost=lost: lines[:lost] + lines[lost + 1 :])
        if json.loads(line)["kind"] == "stop":
            run(game, "damaged", mood=1)
            assert results("damaged") == results("whole")
            continue
        before = path.read_bytes()
        with pytest.raises(UsageError, match=r"journal\.jsonl, line \d+ follows a step of episode \S+ that is missing"):
            run(game, "damaged", mood=1)
        assert path.read_bytes() == before
        assert "journal.jsonl, line" in coopbench.verify("damaged").problems[0]


def test_two_journals_that_went_different_ways_cannot_be_merged(game):
    run(game, "other", mood=2, moves=3)
    damaged(lambda lines: [*lines, Path("other/journal.jsonl").read_text()])
    with pytest.raises(UsageError, match=r"line \d+ and .*line \d+ differ on one step"):
        run(game, "damaged", mood=1)


def test_an_entry_for_another_move_is_refused(game):
    damaged(lambda lines: [lines[0].replace('"move":0', '"move":1'), *lines[1:]])
    with pytest.raises(UsageError, match="line 1 is not the next move"):
        run(game, "damaged", mood=1)
