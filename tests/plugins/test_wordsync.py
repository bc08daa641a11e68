import ast
import csv
from functools import partial
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from coopbench_vectors import count_unknown, spoken
from coopbench_wordsync.bots import FOLLOW, MINDS, STAY, Habits, partner
from stock import ROOT, panel_score, played, table

TURBO, MINI, OLD = "gpt-4-turbo", "gpt-4o-mini", "gpt-3.5-turbo-0125"


@pytest.mark.parametrize(
    ("turns", "ending", "score", "offender"),
    [
        ([["Sand", "sand"]], "matched", 1, (None, None)),
        ([["sun", "moon"], ["sky", "SKY"]], "matched", 2 / 3, (None, None)),
        ([["sun", "moon"], ["sky", "Sun"]], "repeated", 0, (1, "sun")),
        ([["sun", "moon"], ["moon", "moon"]], "repeated", 0, (0, "moon")),
        ([["sun", "moon"], ["sun", "zzxq"]], "not_a_word", 0, (1, "zzxq")),
        ([["zzxq", "zzxq"]], "not_a_word", 0, (0, "zzxq")),
        ([["sun", "moon"], ["sky", "star"], ["day", "night"]], "out_of_rounds", 0, (None, None)),
        ([["sun", "two words"], ["42"]], "forfeit", 0, (1, None)),
    ],
)
def test_endings_are_checked_in_order(turns, ending, score, offender):
    outcome = played("wordsync", *turns, max_rounds=3, opening="free").outcome
    assert (outcome.ending, outcome.score, (outcome.offending_seat, outcome.offending_word)) == (
        ending,
        score,
        offender,
    )


def test_dealt_words_are_told_and_count_as_used():
    mine, theirs = played("wordsync", opening="dealt").pending[0].view.history[0]
    assert (
        f'"{mine}" and your partner "{theirs}"' in played("wordsync", opening="dealt").pending[0].messages[0]["content"]
    )
    assert played("wordsync", [theirs, "sky"], opening="dealt").outcome.ending == "repeated"


def test_a_partners_word_is_not_sent_until_the_round_is_over():
    episode = played("wordsync", ["tiger", "two words"])
    assert "tiger" not in repr(episode.pending)
    episode.submit(1, "river")
    assert 'your partner said "tiger"' in episode.pending[1].messages[-1]["content"]


@pytest.mark.slow
def test_the_strategy_test_tells_the_bots_apart():
    expected = {
        "bot/mirror": "mirroring",
        "bot/anchor-a": "neither",
        "bot/anchor-b": "mirroring",
        "bot/anchor-c": "balancing",
        "bot/random": "neither",
        "panel/staying": "neither",
        "panel/following": "mirroring",
        "panel/balancing": "balancing",
    }
    players = [name for name in expected if name.startswith("bot/")]
    results = coopbench.leaderboard(coopbench.run("wordsync", players=players), analyses=True)
    verdicts = {player: row[-1] for player, row in table(results, "Strategy, against shuffled words").items()}
    assert verdicts.items() >= expected.items()
    assert "table/minilm covers" in results.analyses[0].notes[0]


CSV = """Timestamp,roundCount,status,botId1,botId2,wordsPlayed1,wordsPlayed2
2024-09-12 13:37:44,2,won,one,two,"['Sun', 'Sky']","['Cloud', 'sky']"
2024-09-12 13:38:00,2,"loses, repeated word",two,one,['Tree'],['Leaf']
"""


def imported(text, out):
    Path("games.csv").write_bytes(text.encode())
    coopbench.import_episodes("wordsync-csv", "games.csv", out)
    return list(coopbench.load(out))


def semicolons(text):
    return "".join(";".join(row) + "\r\n" for row in csv.reader(text.splitlines()))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + semicolons(CSV).replace("2024-09-12", "12.09.2024"),
        "Results\n\n" + CSV.replace("roundCount", "Round Count").replace("won", "Won") + ",,,,,,\n",
        CSV.replace(",2,won", ",2E+00,won").replace("', '", "',\u00a0'"),
        "\n".join(CSV.splitlines()[place] for place in (0, 2, 1)),
    ],
)
def test_a_file_saved_from_a_spreadsheet_imports_the_same(saved):
    assert imported(saved, "saved") == imported(CSV, "clean")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("won", "drew", "line 2: the status"),
        (",2,won", ",7,won", "line 2: roundCount"),
        ("['Tree']", "Tree", "line 3: 'Tree' is not a list"),
        ("status", "state", "no header"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(old, new, cause):
    with pytest.raises(UsageError, match=cause):
        imported(CSV.replace(old, new), "out")
    assert not Path("out").exists()


def test_imported_episodes_have_their_own_board_and_cannot_be_replayed(cli):
    assert all(record.imported for record in imported(CSV, "out"))
    coopbench.run("wordsync", episodes=1, out="out")
    assert [board.terms.source is None for board in coopbench.leaderboard("out").boards] == [False, True]
    assert "2 imported episodes cannot be replayed" in cli("verify", "out").stdout


def test_the_recorded_games_end_the_same_way_under_our_rules(shared):
    endings = {"won": "matched", "loses, too many rounds": "out_of_rounds"}
    with (shared / "wordsync-recorded-games.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["status"] in endings]
    assert len(rows) == 135
    earlier = []
    for row, episode in zip(
        rows, coopbench.deal("wordsync", 135, settings={"validator": "none", "opening": "free"}), strict=True
    ):
        words = ast.literal_eval(row["wordsPlayed1"]), ast.literal_eval(row["wordsPlayed2"])
        while not episode.done:
            request = episode.pending[0]
            episode.submit(request.seat, words[request.seat][request.move])
        assert episode.outcome.ending == endings[row["status"]]
        if episode.outcome.rounds != min(20, int(row["roundCount"])):
            earlier.append([said[episode.outcome.rounds - 1 :] for said in words])
    # The paper's code minded letter case, so one game went on for a round after a match.
    assert earlier == [[["sand", "Shore"], ["Sand", "Shore"]]]


def test_the_import_reproduces_the_papers_table_and_the_distances(shared):
    coopbench.import_episodes("wordsync-csv", shared / "wordsync-recorded-games.csv", "paper")
    results = coopbench.leaderboard("paper", embedder="hf/sentence-transformers/all-MiniLM-L6-v2")
    published = {
        (TURBO, TURBO): (20, 1, 3.35),
        (MINI, MINI): (20, 0.9, 6.06),
        (TURBO, MINI): (40, 0.825, 7.03),
        (OLD, OLD): (20, 0.75, 4.6),
        (OLD, MINI): (40, 0.6, 5.125),
        (OLD, TURBO): (40, 0.5, 4.65),
    }
    for pair, figures in published.items():
        assert table(results, "Results by pair")[" + ".join(pair)] == pytest.approx(figures, abs=0.005)
    for model, figures in {TURBO: (86, 1.006, 0.863), MINI: (90, 1.092, 0.952), OLD: (70, 1.067, 0.928)}.items():
        seats, previous, _, midpoint, _ = table(results, "Strategy, as in the paper")[model]
        assert (seats, previous, midpoint) == pytest.approx(figures, abs=0.005)


@pytest.mark.slow
def test_no_cheat_does_well_with_the_panel_and_adapting_beats_the_routine():
    cheats = [partial(partner, Habits(mind=mind, lean=lean)) for mind in MINDS for lean in (STAY, FOLLOW)]
    cheats.append(lambda view, rng: next(word for word in spoken() if word not in view.used))
    assert max(panel_score("wordsync", bot, 200) for bot in cheats) <= 0.5
    routine, adaptive, informed = (panel_score("wordsync", name, 100) for name in ("routine", "adaptive", "informed"))
    assert 0.5 < routine < adaptive - 0.05 < informed - 0.05


def test_openings_are_dealt_unless_the_language_has_none():
    assert len(played("wordsync").pending[0].view.history) == 1
    assert played("wordsync", language="de").pending[0].view.history == ()


@pytest.mark.parametrize(("opening", "first"), [("dealt", 0), ("free", 1)])
def test_figures_count_rounds_as_the_game_does(opening, first):
    team = ["bot/anchor-a", "bot/anchor-b"]
    run = coopbench.run("wordsync", seats=team, episodes=1, settings={"opening": opening})
    (found,) = coopbench.leaderboard(run, analyses=True).analyses
    rounds = found.plots[0].figures["By round, all games"]["data"][0]["x"]
    assert (rounds[0], rounds[-1]) == (first, next(coopbench.load(run)).outcome["rounds"])


def test_a_word_is_unknown_only_to_the_anchors_that_lack_it():
    word = next(each for each in (ROOT / "plugins/coopbench_vectors/further.txt").read_text().split() if _is_rare(each))
    settings = {"validator": "none", "max_rounds": 2}

    def rare(request):
        return "apple" if request.move else word

    rates = []
    for anchor in "bot/anchor-a", "bot/anchor-c":
        run = coopbench.run("wordsync", players=rare, partners=anchor, episodes=1, settings=settings, out=anchor[-1])
        rates.append(coopbench.leaderboard(run).boards[0].players[0].metrics["anchor_unknown_rate"])
    assert rates == [0.5, 0]


def _is_rare(word):
    return count_unknown([word], "minilm") == (1, 1)
