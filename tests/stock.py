"""Small games and short cuts that many tests use."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import coopbench
from coopbench import Game, Instance, Outcome, View, answer_number, ask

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
    (episode,) = coopbench.deal(game, settings=settings)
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


def panel_score(game, bot, episodes, role=None, **settings):
    """What a bot of the test's own scores with a game's panel."""
    real = coopbench.Registry().games[game]
    registry = coopbench.Registry(replace(real, name="tried", bots={**real.bots, "it": bot}, references={}))
    with tempfile.TemporaryDirectory() as out:
        coopbench.run(
            "tried", players="bot/it", role=role, episodes=episodes, settings=settings, registry=registry, out=out
        )
        return fmean(record.score for record in coopbench.load(out))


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
    for episode in coopbench.deal(game, episodes, settings=settings, registry=registry):
        while not episode.done:
            request = episode.pending[0]
            episode.submit(request.seat, team[request.seat](request.view, Random(request.seed)))
        scores.append(episode.outcome.score)
    return fmean(scores)


def most_tokens(texts):
    """The longest text's length, by the tokenizer of GPT-4o, which litellm ships."""
    import litellm

    return max(litellm.token_counter(model="gpt-4o", text=text) for text in texts)
