"""Small games and short cuts that many tests use."""

import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import coopbench
from coopbench import Ask, Game, Habits, Instance, Outcome, Population, View, answer_number, ask, ask_all
from coopbench.engine.bots import bot_reply, scores_with_panel
from coopbench.engine.dealer import Dealer

ROOT = Path(__file__).parents[1]
GAMES = ["codenames", "gbs", "wordsync"]
"""Games with few moves, for the tests of everything else."""
LONG_GAMES = ["duet", "hanabi"]
SHORT = {"games": 2, "max_rounds": 4}


class Draw(Instance):
    luck: float


class Told(View):
    luck: float

    def prompt(self):
        return f"{self.luck}"


def percent(draw):
    """The first seat names the score."""
    named = yield from ask(0, Told(luck=draw.luck), lambda reply: answer_number(reply, 0, 100))
    return Outcome(ending="named", score=named / 100)


def toy(**changes):
    game = Game(
        name="toy",
        summary="Name the score.",
        roles=("namer", "watcher"),
        instance=Draw,
        deal=lambda settings, rng: Draw(luck=rng.random()),
        play=percent,
        bots={"random": lambda view, rng: str(rng.randint(0, 100))},
    )
    return replace(game, **changes)


class Favourite(Habits):
    number: int


def matching(draw):
    """Both name a number, and the nearer they are the better."""
    read = partial(answer_number, low=0, high=100)
    one, other = yield from ask_all(Ask(seat, Told(luck=draw.luck), read) for seat in (0, 1))
    return Outcome(ending="named", score=1 - abs(one - other) / 100)


DRAWING = toy(
    roles=("namer", "namer"),
    play=matching,
    seatings=lambda settings: [[0]],
    bots=toy().bots | {"anchor-a": lambda view, rng: "0", "routine": lambda view, rng: "50"},
    references={"routine": "names the middle"},
    population=Population(
        kinds={"low": "names a low number", "high": "names a high number"},
        draw=lambda kind, settings, rng: Favourite(number=rng.randint(10, 40) + 50 * (kind == "high")),
        partner=lambda habits, view, rng: str(habits.number),
        informed=lambda habits, view, rng: str(habits.number),
    ),
)
"""A toy whose partners are drawn."""


def schema(name):
    """The newest published schema of that name."""
    return json.loads(max(ROOT.glob(f"schemas/{name}.v*.json")).read_text())


def results(folder):
    """A folder's episodes by id, without the timings."""
    records = [record.model_dump() for record in coopbench.load(folder)]
    for event in (event for record in records for event in record["events"] if event.get("usage")):
        del event["usage"]["seconds"], event["usage"]["day"]
    assert len({record["id"] for record in records}) == len(records)
    return {record["id"]: record for record in records}


def played(game, *turns, **settings):
    """The first episode of a game after these turns, each a reply for every pending seat."""
    (episode,) = coopbench.deal(game, settings=settings, split="test")
    for replies in turns:
        for request, reply in zip(episode.pending, replies, strict=True):
            episode.submit(request.seat, str(reply))
    return episode


def standing(board, name):
    return next(player for player in board.players if player.name == name)


def table(results, title):
    found = next(each for findings in results.analyses for each in findings.tables if each.title == title)
    return {row[0]: row[1:] for row in found.rows}


def edit_record(folder, number, change):
    path = Path(folder, "episodes.jsonl")
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    change(records[number])
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return records[number]["id"]


def panel_score(game, bot, instances, role=None, **settings):
    """What one of a game's bots, or a function like them, scores with its panel."""
    dealer = Dealer.typed(coopbench.Registry().games[game], settings, seed=0)
    player = f"bot/{bot}" if isinstance(bot, str) else partial(bot_reply, bot)
    return fmean(scores_with_panel(dealer, player, range(instances), role))


def one_move(player, out="out"):
    """A player's only move in a game of gbs, and the record; or two Nones, if the episode did not finish."""
    settings = {"games": 1, "max_rounds": 1, "retries": 0}
    coopbench.run("gbs", players=player, partners="bot/anchor-c", episodes=1, settings=settings, out=out)
    record = next(coopbench.load(out), None)
    return (record.moves[0], record) if record else (None, None)


def mean_score(game, bots, episodes, **settings):
    """What a team of a game's bots, or of functions like them, scores."""
    registry = coopbench.Registry()
    team = [registry.games[game].bots.get(bot, bot) for bot in bots]
    scores = []
    for episode in coopbench.deal(game, episodes, settings=settings, registry=registry, split="test"):
        while not episode.done:
            request = episode.pending[0]
            episode.submit(request.seat, team[request.seat](request.view, Random(request.seed)))
        scores.append(episode.outcome.score)
    return fmean(scores)


def most_tokens(texts):
    """The longest text's length, by the tokenizer of GPT-4o, which litellm ships."""
    import litellm

    return max(litellm.token_counter(model="gpt-4o", text=text) for text in texts)


def wait_until(is_so, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.002)
