import csv
import json
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from coopbench_codenames.rules import WORDS
from servers import completion
from stock import played, standing

SECRET = played("codenames").pending[0].view
TARGETS, OTHERS = SECRET.targets, [word for word in SECRET.board if word not in SECRET.targets]


def test_the_built_in_list_has_400_different_words():
    assert len(set(WORDS)) == 400
    assert (len(SECRET.board), len(TARGETS)) == (15, 5)


@pytest.mark.parametrize(
    ("clue", "guesses", "score"),
    [
        ("THING 2", TARGETS[:2], 1),
        ("THING 2", [TARGETS[0], OTHERS[0], TARGETS[1]], 0.5),
        ("THING 2", [TARGETS[0], TARGETS[0]], 0.5),
        ("THING 1", TARGETS[:2], 0.5),
        ("THING 2", OTHERS[:2], 0),
    ],
)
def test_the_score_is_the_targets_hit_over_max_clue(clue, guesses, score):
    assert played("codenames", [clue], [", ".join(guesses)]).outcome.score == score


def test_a_number_above_max_clue_is_lowered_and_counted():
    outcome = played("codenames", ["THING 5"], [", ".join(TARGETS)]).outcome
    assert (outcome.number, outcome.clamped, outcome.score) == (2, True, 1)


def test_either_seat_can_forfeit():
    assert played("codenames", [f"{OTHERS[0]} 1"], ["THING"]).outcome.ending == "forfeit"
    assert played("codenames", ["THING 1"], ["THING"], [""]).outcome.ending == "forfeit"


def test_what_the_guesser_is_sent_does_not_depend_on_the_targets_or_the_rest_of_the_reply():
    few = played("codenames", [f"I mean {TARGETS[0]}.\nAnswer: THING 2"], targets=2).pending[0]
    many = played("codenames", ["THING 2"], targets=9).pending[0]
    assert (few.messages, few.view) == (many.messages, many.view)


def test_the_anchors_understand_themselves_better_than_the_panel():
    (board,) = coopbench.leaderboard(coopbench.run("codenames", partners=["panel", "self"], episodes=100)).boards
    assert board.floor < 0.4 < 0.95 < board.best_reference
    for player in board.players:
        assert 0.75 < player.score < player.self_play - 0.03


def test_a_clue_that_an_anchor_does_not_know_is_reported(server):
    clues = iter(["ZZXQY 1", "ANIMAL 1"])
    server.respond = lambda request: completion(next(clues))
    run = coopbench.run("codenames", seats=[server.player(), "bot/anchor-a"], episodes=2)
    assert coopbench.leaderboard(run).boards[0].teams[0].metrics["anchor_unknown_rate"] == 0.5


def write_turns(turns):
    """Files in the form of Cultural Codes, demographics included."""
    board = ["river", "piano", "tiger", "ice cream", "moon", "glove"]
    for task in "clue_generation_task", "generate_guess_task":
        Path("codes", task).mkdir(parents=True)
        with Path("codes", task, "val.csv").open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["", "base_text", "demo_text", "output"])
            for number, (targets, clue, guesses) in enumerate(turns):
                given = [f"black: ['moon'], tan: [], targets: {targets}", "age: PRIVATE", clue]
                rows.writerow(
                    [number, *(given if "clue" in task else [f"remaining: {board}, hint: {clue}", "PRIVATE", guesses])]
                )


def test_any_player_guesses_from_peoples_clues_and_ranks_beside_them():
    write_turns(
        [
            (["piano"], "music", "piano, tiger"),
            (["river", "ice cream"], "cold", "Ice cream., moon"),
            (["tiger"], "lion", ""),
        ]
    )
    assert coopbench.import_episodes("cultural-codes", "codes", "people") == 3
    assert "PRIVATE" not in Path("people/episodes.jsonl").read_text()

    run = coopbench.run(players="bot/anchor-a", recorded="people", out="anchor")
    (board,) = coopbench.leaderboard(run, "people").boards
    assert (board.partners, board.role) == (("people",), "guesser")
    assert standing(board, "people").metrics["accuracy"] == 2 / 4
    assert standing(board, "bot/anchor-a").finished == board.differences[0].instances == 3
    clues = {record.outcome["clue"] for record in coopbench.load(run) if not record.imported}
    assert clues == {"music", "cold", "lion"}
    assert (coopbench.verify(run).ok, coopbench.verify(run).replayed, coopbench.verify(run).imported) == (True, 3, 3)
    with pytest.raises(UsageError, match="before the --role does"):
        coopbench.run(recorded="people", role="spymaster")


def test_the_published_people_hit_412_of_511_and_the_anchors_fewer(shared):
    coopbench.import_episodes("cultural-codes", shared / "cultural-codes", "people")
    run = coopbench.run(recorded="people", out="bots")
    accuracy = {row["player"]: row["accuracy"] for row in coopbench.leaderboard(run).rows()}
    assert run.complete, json.dumps(run.unfinished)
    assert accuracy["people"] == 412 / 511
    assert (
        accuracy["bot/random"]
        < 0.15
        < 0.5
        < accuracy["bot/anchor-a"]
        < 0.73
        < accuracy["bot/anchor-c"]
        < accuracy["people"]
    )
