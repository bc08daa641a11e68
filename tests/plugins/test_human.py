import coopbench
from stock import played


def test_a_slip_costs_nothing_and_the_outcome_is_told(cli):
    done = cli("play", "wordsync", "--with", "bot/anchor-a", "--out", "out", input="two words\n42\napple\napple\n")
    assert done.stderr.count("Try again.") == 2
    assert "“apple” had been said before" in done.stderr
    (record,) = coopbench.load("out")
    assert [move.reply for move in record.moves if move.seat == 0] == ["apple", "apple"]
    assert record.moves[0].usage.day is None
    assert coopbench.verify("out").ok
    assert coopbench.leaderboard("out").boards[0].players[0].name == "people"


def test_the_end_of_input_stops_cleanly_and_the_same_command_goes_on(cli):
    command = ["play", "gbs", "--with", "bot/anchor-a", "--set", "games=1", "--set", "max_rounds=2", "--out", "out"]
    assert "the input ended" in cli(*command, input="0\n", status=1).stderr
    assert "round 2 of 2" in cli(*command, input="1").stderr
    cli(*command, input="2\n3\n")
    first, second = coopbench.load("out")
    assert [move.reply for move in first.moves if move.seat == 0] == ["0", "1"]
    assert (first.index, second.index) == (0, 1)


def test_only_the_spymaster_is_shown_the_targets(cli):
    secret = played("codenames").pending[0].view
    as_spymaster = cli(
        "play", "codenames", "--with", "bot/anchor-a", "--role", "spymaster", "--out", "a", input="THING 2\n"
    )
    assert all(f"[{word}]" in as_spymaster.stderr for word in secret.targets)
    as_guesser = cli(
        "play", "codenames", "--with", "bot/anchor-a", "--role", "guesser", "--out", "b", input=secret.board[0]
    )
    assert "[" not in as_guesser.stderr


def test_in_a_run_a_person_sees_no_instance_twice_and_stands_beside_the_bots(cli):
    moves = "sky\nsky\n" * 8
    cli("run", "wordsync", "-p", "human/me", "-p", "bot/random", "--episodes", 8, "--out", "out", input=moves)
    assert sorted(record.index for record in coopbench.load("out") if "human/me" in record.players) == list(range(8))
    (board,) = coopbench.leaderboard("out").boards
    assert {player.name for player in board.players if player.rank} == {"people", "bot/random"}
    again = cli("run", "wordsync", "-p", "human/me", "--with", "bot/random", "--out", "out", status=2)
    assert "would see an instance twice" in again.stderr


def test_a_person_is_ranked_in_a_group_although_they_cannot_take_two_seats(cli):
    players = ["-p", "human", "-p", "bot/random", "--with", "bot/anchor-a"]
    cli(
        "run",
        "gbs",
        *players,
        "--episodes",
        1,
        "--set",
        "games=1",
        "--set",
        "max_rounds=1",
        "--out",
        "out",
        input="1\n2\n",
    )
    assert all(player.rank for player in coopbench.leaderboard("out").boards[0].players)


def test_the_table_is_drawn_while_a_slow_partner_thinks(cli, server):
    server.delay = 0.6
    done = cli("play", "hanabi", "--with", server.player(), "--out", "out", input="Play 1\n", status=1)
    assert "your partner is thinking" in done.stderr
    assert "play 1, play 2" in done.stderr
