import csv
import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench.contracts.metrics import Table
from coopbench.report.text import Section, plain
from servers import completion, error, legal_move

NAMES = ["=1+1", "a|b", "[bold]<b>x</b>"]


@pytest.fixture
def awkward(server):
    server.respond = lambda request: completion(f"<think>hm</think>\x1b[2J[red]x[/]\n\nAnswer: {legal_move(request)}")
    return coopbench.run(
        "codenames", players=[server.player(options=f"name={name}") for name in NAMES], episodes=2, out="out"
    )


def test_the_table_fits_80_columns_even_with_long_names(bots_run, server):
    long = coopbench.run(
        "codenames", players=[server.player("n" * 90), server.player("名" * 30)], partners="each-other", episodes=1
    )
    text = coopbench.render(bots_run, long, analyses=True)
    assert max(map(len, text.splitlines())) <= 80
    assert "Team scores" in text
    assert "Paired differences" in text


def test_names_stay_text_in_every_format(awkward):
    rows = list(csv.DictReader(coopbench.render(awkward, format="csv").splitlines()))
    assert {row["player"] for row in rows if row["kind"] != "reference"} == {"'=1+1", *NAMES[1:]}
    assert "'=1+1" in {row["player_0"] for row in csv.DictReader(coopbench.export(awkward, format="csv"))}
    markdown = coopbench.render(awkward, format="md")
    assert r"| a\|b |" in markdown
    assert r"| \[bold\]\<b\>x\</b\> |" in markdown
    assert NAMES[2] in coopbench.render(awkward)


def test_show_spells_out_escapes_and_keeps_markup(awkward, cli):
    number, episode, *_ = cli("show", "out").stdout.splitlines()[1].split()
    shown = cli("show", "out", episode).stdout
    assert shown == cli("show", "out", number).stdout
    assert r"\x1b[2J[red]x[/]" in shown
    assert "thought:\n    | hm" in shown
    assert "has no episode" in cli("show", "out", "nothing", status=2).stderr


def test_the_csv_export_has_a_row_an_episode(bots_run):
    rows, records = list(csv.DictReader(coopbench.export(bots_run, format="csv"))), list(coopbench.load(bots_run))
    assert [(row["id"], float(row["score"])) for row in rows] == [(record.id, record.score) for record in records]
    assert float(rows[0]["correct_per_turn"]) == len(records[0].outcome["hits"])


def test_the_chat_export_has_each_conversation_as_it_was_sent(server):
    run = coopbench.run("wordsync", seats=[server.player()] * 2, episodes=1)
    lines = [json.loads(line) for line in coopbench.export(run, format="chat")]
    assert [(line["seat"], line["score"]) for line in lines] == [
        (seat, next(coopbench.load(run)).score) for seat in (0, 1)
    ]
    for line in lines:
        assert line["messages"][-1]["role"] == "assistant"
        assert line["messages"][:-1] in [request["messages"] for request in server.requests]


def test_one_long_name_gets_one_compact_board_and_details_on_request(server, cli):
    name = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"
    coopbench.run("codenames", players=server.player(options=f"name={name}"), episodes=2, out="out")
    brief = cli("leaderboard", "out").stdout
    assert f"\n{name}\n" in brief and brief.count("\n─") == 1
    assert "Replies and cost" in cli("leaderboard", "out", "--details").stdout


def test_show_filters_by_player_partner_role_and_ending_with_the_worst_first(bots_run, cli):
    flags = "--game", "codenames", "-p", "bot/anchor-a", "--with", "panel", "--role", "guesser"
    listed = [line.split()[1] for line in cli("show", bots_run, *flags, "--ending", "guessed").stdout.splitlines()[1:]]
    records = [record for record in coopbench.load(bots_run) if record.game == "codenames"]
    fitting = [record for record in records if record.players[1] == "bot/anchor-a"]
    assert listed == [record.id for record in sorted(fitting, key=lambda record: record.score)] != []
    assert "  read as: " in cli("show", bots_run, listed[0]).stdout
    assert len(cli("show", bots_run, listed[0], "--brief").stdout.splitlines()) == 6
    assert "The endings here are" in cli("show", bots_run, "--ending", "won").stdout
    assert "bot/anchor-a" in cli("show", bots_run, "-p", "bot/ancor-a", status=2).stderr


def test_a_metrics_parts_are_rows_and_short_names_stay_beside_their_figures(bots_run):
    (board,) = coopbench.leaderboard(bots_run, game="gbs").boards
    lines = coopbench.render(bots_run, game="gbs").splitlines()
    best, start = board.players[0], lines.index("Metrics in parts")
    assert lines[start + 1].split()[:3] == ["Player", "Part", "solve_rate"]
    assert lines[start + 4].split()[:3] == [best.name, "numerical", f"{best.metrics['solve_rate.numerical']:.3f}"]
    assert not {player.name for player in board.players} & set(lines)


@pytest.mark.parametrize(
    ("game", "partners", "is_shown"),
    [
        ("duet", ["panel", "self"], False),
        ("duet", "each-other", False),
        ("codenames", "each-other", True),
        ("gbs", "each-other", False),
        ("codenames", "panel", True),
    ],
)
def test_team_scores_are_shown_unless_they_only_repeat_the_scores_with_each_partner(game, partners, is_shown):
    run = coopbench.run(game, players=["bot/random", "bot/blind"], partners=partners, episodes=1)
    assert ("Team scores" in coopbench.render(run)) == is_shown


def test_one_games_board_is_as_it_is_among_the_others(bots_run, cli):
    (board,) = (each for each in coopbench.leaderboard(bots_run).boards if each.game == "wordsync")
    alone = coopbench.leaderboard(bots_run, game="wordsync@3")
    assert (alone.boards, alone.overall, alone.notes) == ((board,), (), ())
    assert "codenames" not in cli("leaderboard", bots_run, "--game", "wordsync", "--details", "--analyses").stdout
    assert 'id="game-2"' not in coopbench.render(bots_run, game="wordsync", format="html")
    assert "wordsync" in cli("leaderboard", bots_run, "--game", "wordsink", status=2).stderr
    assert "wordsync@3" in cli("leaderboard", bots_run, "--game", "wordsync@9", status=2).stderr


def test_tables_widen_with_the_terminal_and_say_what_a_reference_is_once(bots_run, cli, monkeypatch):
    narrow = cli("leaderboard", bots_run, "--details").stdout
    monkeypatch.setenv("COLUMNS", "120")
    wide = cli("leaderboard", bots_run, "--details").stdout
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, wide.splitlines())) <= 120
    assert wide.count("\n─") < narrow.count("\n─")
    assert coopbench.render(bots_run, brief=True).count("makes legal moves at random") == 1


@given(widths=st.lists(st.integers(1, 90), min_size=3, max_size=12), room=st.integers(60, 200))
def test_each_piece_of_a_wide_table_fits_and_tells_its_rows_apart(widths, room):
    name, part, *figures = widths
    rows = [("n" * name, letter * part, *("1" * width for width in figures)) for letter in "xy"]
    table = Table(title="", columns=("A", "B", *"C" * len(figures)), rows=rows)
    _, *pieces = plain([Section("Head", "", [table], ())], room).split("\n\n")
    assert max(len(line) for piece in pieces for line in piece.splitlines()) <= room
    assert {(piece.count("n"), piece.count("x"), piece.count("y")) for piece in pieces} == {(2 * name, part, part)}
    assert sum(piece.count("1") for piece in pieces) == 2 * sum(figures)


def test_a_profile_says_where_a_player_is_furthest_behind_and_where_it_is_no_better_than_random():
    games = coopbench.Registry().games

    def player(name, gbs):
        def reply(request):
            if hasattr(request.view, "setup"):
                return gbs or games["gbs"].bots["routine"](request.view, Random(0))
            return request.view.board[0] if request.role == "guesser" else "zzzq 1"

        return coopbench.Agent(reply, name=name, version="1")

    run = coopbench.run(
        ["gbs", "codenames"], players=[player("good", ""), player("bad", "hm")], episodes=6, settings={"games": 1}
    )
    said = " ".join(coopbench.render(run, brief=True).split())
    assert "bad: It is furthest behind the best reference in codenames" in said
    assert "no more than random play in codenames, gbs." in said and "100.0% in gbs" in said


def test_a_continued_table_leaves_out_the_rows_that_have_nothing_in_it():
    rows = [("model", "1" * 30, "2" * 30), ("reference", "3" * 30, None)]
    table = Table(title="", columns=("Player", "A", "B"), rows=rows)
    _, first, second = plain([Section("Head", "", [table], ())], 60).split("\n\n")
    assert "reference" in first and "model" in second and "reference" not in second


@pytest.mark.parametrize(("episodes", "is_missing"), [(4, True), (24, False)])
def test_a_board_says_why_it_has_no_adaptation(episodes, is_missing):
    (board,) = coopbench.leaderboard(coopbench.run("concierge", players="bot/anchor-a", episodes=episodes)).boards
    assert (board.players[0].adaptation is None) == is_missing
    assert any(note.startswith("Adaptation needs") for note in board.notes) == is_missing


def test_an_unfinished_episode_is_shown_with_its_replies_and_its_cause(server):
    server.respond = lambda request: error(400, "content_filter") if request["messages"][1:] else server.answer(request)
    run = coopbench.run("gbs", players=server.player(), episodes=1, out="out")
    episode = list(coopbench.show(run))[1].split()[1]
    shown = "\n".join(coopbench.show(run, episode))
    assert "is unfinished" in shown and "content filter" in shown and "said:" in shown


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_an_analysis_keeps_its_table_of_one_column(form):
    table = Table(title="Openings", columns=("Word",), rows=[("quince",)])
    registry = coopbench.Registry(coopbench.Analysis(name="openings", game="gbs", analyse=lambda *_: [table]))
    run = coopbench.run("gbs", players="bot/random", episodes=1)
    assert "quince" in coopbench.render(run, format=form, analyses=True, registry=registry)
