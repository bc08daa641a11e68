import csv
import json

import pytest

import coopbench
from servers import completion, legal_move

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
    assert "Team scores: spymaster down, guesser across" in text
    assert "Paired differences" in text


def test_names_stay_text_in_every_format(awkward):
    rows = list(csv.DictReader(coopbench.render(awkward, format="csv").splitlines()))
    assert {row["player"] for row in rows} == {"'=1+1", *NAMES[1:]}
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
    flags = "--game", "codenames", "-p", "bot/random", "--with", "bot/anchor-a", "--role", "guesser"
    listed = [line.split()[1] for line in cli("show", bots_run, *flags, "--ending", "guessed").stdout.splitlines()[1:]]
    records = [record for record in coopbench.load(bots_run) if record.game == "codenames"]
    fitting = [record for record in records if record.players == ("bot/anchor-a", "bot/random")]
    assert listed == [record.id for record in sorted(fitting, key=lambda record: record.score)] != []
    assert "  read as: " in cli("show", bots_run, listed[0]).stdout
    assert len(cli("show", bots_run, listed[0], "--brief").stdout.splitlines()) == 4
    assert "The endings here are" in cli("show", bots_run, "--ending", "won").stdout
    assert "bot/random" in cli("show", bots_run, "-p", "bot/randon", status=2).stderr
