import json
import shlex
import shutil
from operator import itemgetter
from pathlib import Path

import pandas
import pytest

import coopbench
from coopbench import Analysis, Metric, Registry, UsageError
from servers import completion, error, legal_move
from stock import SHORT, standing, toy

# Each names a score that rises with the instance's luck; "plus" is always a little better than "base".
BOTS = {
    "base": lambda view, rng: str(int(view.luck * 80)),
    "plus": lambda view, rng: str(int(view.luck * 80) + 20),
    "twin": lambda view, rng: str(max(0, int(view.luck * 80) + rng.randint(-1, 1))),
    "anchor-a": lambda view, rng: "100",
    "anchor-b": lambda view, rng: "0",
}
TOY = Registry(toy(bots=BOTS))


def test_a_score_is_the_mean_over_partners_and_roles_however_many_episodes_each_has():
    registry = Registry(toy(bots=BOTS | {"eighty": lambda view, rng: "80"}))
    coopbench.run("toy", players="bot/eighty", episodes=2, registry=registry, out="out")
    coopbench.run("toy", players="bot/eighty", partners="bot/anchor-b", episodes=30, registry=registry, out="out")
    player = standing(coopbench.leaderboard("out").boards[0], "bot/eighty")
    assert (player.score, player.roles, player.planned) == (0.65, {"namer": 0.8, "watcher": 0.5}, 4)


def test_pairing_separates_players_whose_intervals_overlap_and_not_those_who_are_alike():
    run = coopbench.run("toy", players=["bot/base", "bot/plus", "bot/twin"], role="namer", episodes=20, registry=TOY)
    (board,) = coopbench.leaderboard(run).boards
    assert {player.name: player.rank for player in board.players} == {"bot/plus": 1, "bot/twin": 2, "bot/base": 2}
    assert standing(board, "bot/plus").interval[0] < standing(board, "bot/base").interval[1]
    (found,) = (each for each in board.differences if each.players == ("bot/plus", "bot/base"))
    assert 0 < found.interval[0] < found.difference == pytest.approx(0.2)


def test_folders_merge_into_one_board_and_another_protocol_gets_its_own(server):
    def run(model, out, **arguments):
        return coopbench.run("codenames", players=server.player(model), episodes=3, out=out, **arguments)

    folders = [run("a", "a"), run("b", "b"), run("a", "c", seed=1), run("a", "d", settings={"targets": 4})]
    merged, seeded, changed = coopbench.leaderboard(*folders).boards
    assert coopbench.leaderboard(*reversed(folders)).boards == (changed, seeded, merged)
    assert {player.name for player in merged.players if player.rank} == {"local/a", "local/b"}
    assert seeded.notes == (f"Not comparable with configuration {merged.protocol}: here seed is 1, not 0.",)
    assert "targets is 4, not 5" in changed.notes[0]


def test_the_same_episode_found_twice_counts_once(bots_run):
    shutil.copytree(bots_run, "copy")
    assert coopbench.leaderboard(bots_run, "copy") == coopbench.leaderboard(bots_run)
    assert list(coopbench.export(bots_run, "copy", format="csv")) == list(coopbench.export(bots_run, format="csv"))


def test_an_episode_played_again_counts_once_with_its_mean_score(server):
    for out, reply in ("one", "20"), ("two", "60"):
        server.respond = lambda request, reply=reply: completion(reply)
        coopbench.run("toy", players=server.player(), partners="self", episodes=2, registry=TOY, out=out)
    results = coopbench.leaderboard("one", "two")
    assert (results.boards[0].players[0].score, results.boards[0].players[0].finished) == (0.4, 2)
    assert "2 episodes were played again" in results.notes[0]


def test_two_players_under_one_name_are_told_apart(server):
    runs = [
        coopbench.run("codenames", players=server.player(options=f"temperature={t}"), episodes=1, out=f"t{t}")
        for t in (0, 1)
    ]
    results = coopbench.leaderboard(*runs)
    assert [player.name.split("#")[0] for player in results.boards[0].players] == ["local/m"] * 2
    assert "temperature is 1.0, not 0.0" in results.notes[0]


def test_the_command_that_a_board_gives_finishes_a_players_episodes(server, cli):
    server.respond = lambda request: error(401, "no") if len(server.requests) > 5 else server.answer(request)
    players = [server.player(), "bot/random"]
    coopbench.run("codenames", players=players, episodes=9, settings={"targets": 4}, concurrency=1, out="my run")
    (board,) = coopbench.leaderboard("my run").boards
    assert [(player.rank, player.finished, player.planned) for player in board.players] == [(1, 18, 18), (None, 5, 18)]
    assert board.partial
    server.respond = server.answer
    cli(*shlex.split(board.notes[-1].removeprefix("To finish, run: coopbench ")))
    assert [player.finished for player in coopbench.leaderboard("my run").boards[0].players] == [18, 18]


def test_in_a_round_robin_a_difference_is_that_of_the_scores_in_the_table():
    run = coopbench.run(
        "toy", players=["bot/base", "bot/plus", "bot/anchor-b"], partners="each-other", episodes=8, registry=TOY
    )
    (board,) = coopbench.leaderboard(run).boards
    assert len(board.differences) == 3
    for each in board.differences:
        one, other = (standing(board, name).score for name in each.players)
        assert each.difference == pytest.approx(one - other)


def test_a_round_robin_that_gains_a_player_stays_one_board():
    for players in ["bot/base", "bot/plus"], ["bot/base", "bot/plus", "bot/twin"]:
        coopbench.run("toy", players=players, partners="each-other", episodes=2, registry=TOY, out="out")
    (board,) = coopbench.leaderboard("out").boards
    assert (len(board.players), len(board.teams)) == (3, 9)


def test_a_seated_team_gets_a_board():
    run = coopbench.run("gbs", seats=["bot/random", "bot/anchor-a", "bot/anchor-b"], episodes=2, settings=SHORT)
    (board,) = coopbench.leaderboard(run).boards
    assert board.seated and "Not tested" in coopbench.render(run, format="html")
    assert {player.score for player in board.players} == {board.teams[0].score}


def test_the_overall_table_has_the_players_who_finished_every_game(bots_run):
    results = coopbench.leaderboard(bots_run)
    (overall,) = results.overall
    assert {player.name for player in overall.players} == {"bot/anchor-a", "bot/anchor-b", "bot/anchor-c"}
    assert overall.partners == ("panel",)
    for player in overall.players:
        assert player.score == pytest.approx(sum(standing(board, player.name).score for board in results.boards) / 3)
        assert player.interval[0] < player.score < player.interval[1]


def test_pandas_takes_the_rows_as_they_are(bots_run):
    frame = pandas.DataFrame(coopbench.leaderboard(bots_run).rows())
    players, references = frame.query("kind != 'reference'"), frame.query("kind == 'reference'")
    assert players.value_counts("game").to_dict() == {"codenames": 3, "gbs": 4, "wordsync": 4, "overall": 3}
    overall = players.query("game == 'overall'")
    assert (overall.low < overall.score).all() and overall.adapting_over_baseline.notna().all()
    assert set(references.query("game == 'overall'").player) == {"bot/random", "bot/routine", "bot/informed"}
    assert {frame[column].dtype.kind for column in ("score", "low", "accuracy", "score_as_guesser")} == {"f"}


def test_a_new_metric_shows_on_old_runs_and_a_broken_one_is_reported(bots_run):
    registry = Registry(
        Metric("moves", lambda record: len(record.moves)),
        Metric("broken", lambda record: 1 / record.index, game="codenames"),
        Metric("nan", lambda record: float("nan"), game="gbs"),
        Analysis(name="broken", game="gbs", analyse=lambda records, embed: 1 / 0),
    )
    results = coopbench.leaderboard(bots_run, analyses=True, registry=registry)
    metrics = results.boards[0].players[0].metrics
    assert (metrics["moves"], "accuracy" in metrics, "broken" in metrics) == (2, True, False)
    assert "ZeroDivisionError" in results.notes[0]
    assert "not a finite number" in results.notes[1]
    assert "ZeroDivisionError" in next(each for each in results.analyses if each.name == "broken").notes[0]


def test_hosted_embeddings_are_named_and_cached(bots_run, server, monkeypatch, quick_retries):
    spec = "openai/text-embedding-3-small"
    with pytest.raises(UsageError, match="needs OPENAI_API_KEY"):
        coopbench.leaderboard(bots_run, embedder=spec)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-key")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    server.respond = lambda request: (500, "oops") if len(server.requests) == 1 else server.answer(request)
    first, calls = coopbench.leaderboard(bots_run, embedder=spec), len(server.requests)
    (note,) = next(found.notes for found in first.analyses if found.game == "wordsync")
    assert note.startswith(f"Embedder {spec} covers") and "100.0%" in note
    assert coopbench.leaderboard(bots_run, embedder=spec) == first
    assert len(server.requests) == calls


def test_in_a_chain_the_worst_ranks_well_below_the_best_and_a_trial_changes_nobodys_rank():
    def link(level):
        return lambda view, rng: str(round(view.luck * 30 + 3 * level + rng.uniform(0, 40)))

    chain = {f"link{level}": link(level) for level in range(9)}
    registry = Registry(toy(bots=BOTS | chain | {"trial": link(4)}))
    arguments = {"role": "namer", "partners": "bot/anchor-a", "registry": registry}
    coopbench.run("toy", players=[f"bot/{name}" for name in chain], episodes=100, out="chain", **arguments)
    coopbench.run("toy", players="bot/trial", episodes=5, out="trial", **arguments)
    (before,), (after,) = coopbench.leaderboard("chain").boards, coopbench.leaderboard("chain", "trial").boards
    ranks = {player.name: player.rank for player in before.players}
    assert (ranks["bot/link8"], ranks["bot/link0"] >= 6) == (1, True)
    assert {player.name: player.rank for player in after.players} == ranks | {"bot/trial": None}
    assert "raise its --episodes" in after.notes[0]


def test_the_episodes_that_a_board_asks_for_separate_two_players():
    noisy = {
        "low": lambda view, rng: str(rng.randint(0, 80)),
        "high": lambda view, rng: str(95 - rng.randint(0, 80)),
    }
    arguments = {"players": ["bot/low", "bot/high"], "role": "namer", "partners": "bot/anchor-a", "out": "out"}
    registry = Registry(toy(bots=BOTS | noisy))
    coopbench.run("toy", episodes=8, registry=registry, **arguments)
    (difference,) = coopbench.leaderboard("out").boards[0].differences
    assert not difference.separated
    coopbench.run("toy", episodes=8 + difference.more_episodes, registry=registry, **arguments)
    assert coopbench.leaderboard("out").boards[0].differences[0].separated


def test_a_team_that_played_twice_weighs_no_more_than_its_mirror(server):
    def names_the_score(view, rng):
        return "100"

    registry = Registry(toy(roles=lambda settings: ("player", "player"), bots={"a": names_the_score}))
    for out, wording in ("one", "0"), ("two", "Answer: 0"):
        server.respond = lambda request, wording=wording: completion(wording)
        coopbench.run("toy", players=server.player(), partners="bot/a", episodes=1, registry=registry, out=out)
    coopbench.run("toy", seats=["bot/a", server.player()], episodes=1, registry=registry, out="mirror")
    (board,) = coopbench.leaderboard("one", "two", "mirror").boards
    assert sorted(team.score for team in board.teams) == [0, 1]
    assert standing(board, "local/m").score == 0.5


def test_overall_compares_in_pairs_and_keeps_a_player_that_lacks_episodes(server):
    registry = Registry(toy(bots=BOTS), toy(name="other", bots=BOTS))
    server.respond = lambda request: completion("50", "content_filter" if len(server.requests) > 50 else "stop")
    players = ["bot/base", "bot/plus", server.player()]
    run = coopbench.run(["toy", "other"], players=players, episodes=30, registry=registry, concurrency=1)
    (overall,) = coopbench.leaderboard(run, registry=registry).overall
    assert [(player.name, player.rank) for player in overall.players] == [
        ("bot/plus", 1),
        ("bot/base", 2),
        ("local/m", None),
    ]
    assert overall.players[0].interval[0] < overall.players[1].interval[1]
    assert "local/m has no rank here" in overall.notes[-1]


def test_self_play_stands_beside_the_score_and_counts_only_on_a_board_of_nothing_else():
    def board(*partners):
        run = coopbench.run(
            "toy", players="bot/plus", partners=partners, episodes=5, registry=TOY, out="+".join(partners)
        )
        (only,) = coopbench.leaderboard(run).boards
        return only.players[0]

    panel, both, alone = board("panel"), board("panel", "self"), board("self")
    assert (both.score, both.interval) == (panel.score, panel.interval)
    assert (both.self_play, both.gap) == (alone.score, alone.score - panel.score)
    assert alone.score != panel.score
    assert len(coopbench.leaderboard("panel", "panel+self").boards) == 1


def test_a_player_whose_only_partner_is_itself_has_no_score_beside_others():
    run = coopbench.run("toy", players=["bot/base", "bot/anchor-a"], partners="bot/anchor-a", episodes=2, registry=TOY)
    (board,) = coopbench.leaderboard(run).boards
    anchor = standing(board, "bot/anchor-a")
    assert (anchor.rank, anchor.score, anchor.self_play) == (None, None, 1)
    assert "has played only with itself" in board.notes[0]


def test_references_are_on_panel_boards_only_and_score_as_they_would_in_a_run():
    registry = Registry(
        toy(bots=BOTS | {"broken": lambda view, rng: 1 / 0}, references={"plus": "good", "broken": "bad"})
    )

    def board(out, **arguments):
        run = coopbench.run("toy", role="namer", episodes=4, registry=registry, out=out, **arguments)
        return coopbench.leaderboard(run, registry=registry).boards[0]

    bots = board("bots")
    (reference,) = bots.references
    assert "bot/plus" not in {player.name for player in bots.players}
    assert reference.score == pytest.approx(board("plus", players="bot/plus").players[0].score)
    assert (reference.name, reference.instances) == ("bot/plus", 4)
    assert "The reference bot/broken failed: ZeroDivisionError" in bots.notes[-1]
    assert board("other", players="bot/base", partners="bot/twin").references == ()


def stopped(folder, unfinished):
    """Remove the episodes for which `unfinished(players, index)` holds, as if the run had stopped before them."""
    path = Path(folder, "episodes.jsonl")
    lines = path.read_text().splitlines(True)
    path.write_text(
        "".join(each for each in lines if not unfinished(*itemgetter("players", "index")(json.loads(each))))
    )


def test_in_a_stopped_run_each_player_is_scored_on_its_own_first_instances(server):
    players = [server.player("one"), server.player("two"), server.player("late")]
    arguments = {"players": players, "role": "guesser"}
    (small,) = coopbench.leaderboard(coopbench.run("codenames", episodes=7, out="small", **arguments)).boards
    (whole,) = coopbench.leaderboard(coopbench.run("codenames", episodes=12, out="out", **arguments)).boards
    lost = {"local/two": {7, 9}, "local/late": range(2, 12)}
    stopped("out", lambda team, index: any(index in lost.get(name, ()) for name in team))
    (board,) = coopbench.leaderboard("out").boards
    for name, alike in ("local/one", whole), ("local/two", small):
        assert standing(board, name).rank
        assert standing(board, name).interval == standing(alike, name).interval
    assert (board.partial, small.partial, standing(board, "local/late").rank) == (True, False, None)
    assert "Partial: the score of local/two is on the first 7 of 12 instances." in board.notes
    assert all("(partial)" in coopbench.render("out", format=each) for each in ("table", "md", "latex", "html"))


def test_a_partners_forfeits_and_cost_are_on_the_board(server):
    server.respond = lambda request: completion("?") if request["model"] == "mute" else server.answer(request)
    prices = "price_in=1000,price_out=10000"
    run = coopbench.run(
        ["codenames", "wordsync"],
        players=server.player("m", prices),
        partners=server.player("mute", prices),
        episodes=2,
    )
    results = coopbench.leaderboard(run)
    assert {(each.players[0].forfeit_rate, each.players[0].partner_forfeit_rate) for each in results.boards} == {(0, 1)}
    (row,) = results.overall[0].players
    assert row.cost + row.partner_cost == pytest.approx(0.2 * len(server.requests))
    assert "Partners' forfeits" in coopbench.render(run, format="md", brief=True)
    assert f"${0.2 * len(server.requests):.2f}" in coopbench.render(run, format="html")


def test_episodes_that_finished_only_because_they_were_short_give_no_partial_score(server):
    def respond(request):
        is_long = ord(request["messages"][0]["content"].partition('dealt "')[2][0]) % 2
        if len(request["messages"]) > 1:
            return error(402, "no credit")
        return completion(legal_move(request) if is_long else "apple")

    server.respond = respond
    run = coopbench.run("wordsync", players=server.player(), partners="self", episodes=16, concurrency=32)
    records = sorted(coopbench.load(run), key=lambda record: record.index)
    unbroken = [record.index for place, record in enumerate(records) if record.index == place]
    (board,) = coopbench.leaderboard(run).boards
    assert len(unbroken) < len(records)
    assert f"on the first {len(unbroken)} of 16" in board.notes[0] if unbroken else board.players[0].rank is None
