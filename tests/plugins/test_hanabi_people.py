import runpy
import subprocess
import sys
import tarfile
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench_hanabi import GAME, importer, people, rules
from coopbench_hanabi.people import Sight
from coopbench_hanabi.table import Card, Table
from stock import mean_score

SCRIPT = Path(__file__).parents[2] / "scripts" / "fit_people.py"
COLOURS = "green", "yellow", "white", "blue", "red"


def line_of(seat, move):
    if move.kind != "hint":
        return f"MOVE: {seat} {2 if move.kind == 'play' else 3} {move.slot} None None None"
    if move.trait in COLOURS:
        return f"MOVE: {seat} 0 None {move.to} {COLOURS.index(move.trait)} None"
    return f"MOVE: {seat} 1 None {move.to} None {move.trait}"


def write_log(seed, after=None, person="anchor-b"):
    """A game among our bots, as the study's program would have logged it. Returns its table."""
    table = Table(importer.shuffled_deck(seed), players=2, first=0)
    lines = [f"Treatment: ('outer', {seed})", *([f"Old GID: {after:x}"] if after else [])]
    while not table.is_over:
        moves = table.legal_moves()
        view = rules.view_of(table, rules.Settings(), table.seat, moves)
        move = moves[GAME.bots[person if table.seat else "anchor-a"](view, Random(seed))]
        lines += [line_of(table.seat, move), "a line of commentary"]
        table.make(move)
    Path("log").mkdir(exist_ok=True)
    Path(f"log/game{seed:x}.log").write_text("\n".join([*lines, f"Score {table.points}", ""]))
    return table


def imported(out="out", path="log"):
    coopbench.import_episodes("hanabi-data", path, out)
    return list(coopbench.load(out))


def script(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


def test_the_deck_is_shuffled_as_python_2_did_it():
    assert importer.shuffled_deck(5)[10:14] == (
        Card("yellow", 2),
        Card("yellow", 3),
        Card("yellow", 1),
        Card("green", 1),
    )


def test_a_log_imports_as_the_episode_that_our_rules_make_of_its_moves():
    table = write_log(1)
    (record,) = imported()
    assert (record.players, record.score) == (("study/outer", "human"), table.points / 25)
    game = rules.play(rules.Deal(deck=importer.shuffled_deck(1), first=0, settings=rules.Settings()))
    (ask,) = next(game)
    with pytest.raises(StopIteration) as end:
        for move in record.moves:
            assert move.seat == ask.seat
            (ask,) = game.send([ask.parse(move.reply)])
    assert end.value.value.model_dump(mode="json") == record.outcome
    assert coopbench.verify("out").ok


def test_an_archive_and_windows_line_ends_give_the_same_episodes():
    write_log(1), write_log(2)
    plain = imported()
    for path in Path("log").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    with tarfile.open("importer.tar.xz", "w:xz") as archive:
        archive.add("log")
    assert imported("again", "importer.tar.xz") == plain


def test_games_that_are_left_out_are_counted(caplog):
    write_log(1)
    Path("log/gameb.log").write_text("Treatment: ('full', 5)\nMOVE: 0 2 0 None None None\n")
    discards = [f"MOVE: {turn % 2} 3 0 None None None" for turn in range(42)]
    Path("log/gamec.log").write_text("\n".join(["Treatment: ('full', 5)", *discards, "Score 0"]))
    assert len(imported()) == 1
    assert "1 games that were never finished" in caplog.text and "1 games that have a discard" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Score ", "Score 9", "do not end the game with its score"),
        ("Treatment", "Trial", "has no line like"),
        ("MOVE: 1", "MOVE: 1 7", "cannot read the move"),
        ("a line of commentary", "MOVE: 1 2 9 None None None", "move 2 .* cannot be made"),
    ],
)
def test_a_damaged_log_is_named_and_nothing_is_written(old, new, cause):
    write_log(1)
    path = Path("log/game1.log")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(coopbench.UsageError, match=f"game1.log.*{cause}"):
        imported()
    assert not Path("out").exists()


def test_a_persons_games_are_linked_in_order():
    write_log(3), write_log(2, after=3), write_log(1, after=2), write_log(4)
    found = {(log.person, log.number) for log in runpy.run_path(SCRIPT)["read_logs"](Path("log"))}
    assert found == {("3", 0), ("3", 1), ("3", 2), ("4", 0)}


@settings(max_examples=12, deadline=None)
@given(st.integers(2, 5), st.integers(0, 10**6))
def test_at_any_table_the_cues_are_in_range_and_the_move_is_legal(players, seed):
    rng, chosen = Random(seed), rules.Settings(players=players)
    table = Table(rules.deal(chosen, rng).deck, players, first=0)
    while not table.is_over:
        moves = table.legal_moves()
        view = rules.view_of(table, chosen, table.seat, moves)
        assert set(people.legal_moves(view)) == set(moves.values())
        noticed = [people.of_position(Sight(view)), people.of_move(Sight(view), rng.choice(list(moves.values())))]
        assert all(0 <= cue <= 1 for each in noticed for cue in each.values())
        table.make(moves[GAME.bots["random" if rng.random() < 0.1 else "person"](view, rng)])


def test_the_fitted_bot_does_well_with_a_literal_partner():
    assert mean_score("hanabi", ["person", "anchor-a"], episodes=20) > 0.5


@pytest.mark.slow
def test_the_script_learns_the_habits_of_people_it_has_not_seen_and_checks_the_shipped_weights():
    for seed in range(1, 41):
        write_log(seed, person="anchor-c")
    shipped, learnt = (float(script(flag, "log").stdout.splitlines()[-1]) for flag in ("--check", "--held-out"))
    assert 0.1 < shipped < learnt - 0.15
    assert script("log", "--out", "weights.npz").returncode == 0
    with np.load("weights.npz") as written:
        shapes = [{name: each[name].shape[-1] for name in each} for each in (written, people.fitted())]
    assert shapes[0] == shapes[1]
    assert "has no game*.log" in script("--check", "nowhere").stderr


def test_the_published_games_import_with_their_scores(shared):
    records = imported(path=shared / "hanabi-people")
    logs = importer.finished_games(importer.read_texts(shared / "hanabi-people")).values()
    legal = [log for log in logs if not log.has_spare_discard()]
    assert len(records) == 1051
    assert sorted(record.outcome["fireworks"] for record in records) == sorted(log.score for log in legal)
