"""Told and Self, and the marks that tell players' mistakes apart."""

from dataclasses import replace
from random import Random

import pytest

import coopbench
from coopbench import Agent, Registry, UsageError
from coopbench_hanabi import GAME as HANABI
from coopbench_hanabi.bots import draw
from coopbench_hanabi.conventions import Convention
from coopbench_hanabi.strategy import Thinker
from servers import error
from stock import DRAWING, GAMES, LONG_GAMES, Favourite, standing


class Described(Favourite):
    def describe(self):
        return f"It names {self.number}."


def reader(view, rng):
    return str(view.briefing.habits.number) if view.briefing else "50"


DESCRIBING = replace(
    DRAWING,
    bots=DRAWING.bots | {"reader": reader},
    population=replace(
        DRAWING.population, draw=lambda *given: Described(number=DRAWING.population.draw(*given).number)
    ),
)


@pytest.mark.slow
def test_a_routines_told_is_its_score_even_on_more_instances_and_self_is_played_on_request():
    players = ["bot/routine", "bot/anchor-c", "bot/random"]
    coopbench.run(GAMES + LONG_GAMES, players=players, episodes=4, out="out")
    coopbench.run(suite="explain", players=players, episodes=2, out="out")
    assert coopbench.leaderboard("out").overall[0].players[0].self_play is None
    coopbench.run(suite="explain", players=players, partners=["panel", "self"], episodes=2, out="out")
    results = coopbench.leaderboard("out")
    assert len(results.boards) == 6
    for table in *results.boards, *results.overall:
        for player in table.players:
            assert player.told == player.score
            assert player.told_interval[0] <= player.told <= player.told_interval[1]
            assert player.self_play_interval[0] <= player.self_play <= player.self_play_interval[1]
    assert coopbench.verify("out").ok


@pytest.mark.parametrize("game", ["hanabi", "gbs"])
def test_a_bot_that_reads_its_briefing_is_level_with_the_informed_one(game):
    (board,) = coopbench.leaderboard(coopbench.run(game, suite="explain", players="bot/adaptive")).boards
    (player,) = board.players
    assert player.told == pytest.approx(board.best_reference, abs=0.02)


def test_hanabis_words_say_all_that_the_informed_bot_takes_from_the_habits():
    rng, meant = Random(0), {}
    for kind in [kind for kind in HANABI.population.kinds if kind != "person"] * 300:
        habits = draw(kind, None, rng)
        used = habits.model_dump(include={"ranks", "colours", "warns", "discards"})
        assert meant.setdefault(habits.describe(), used) == used


@pytest.mark.slow
def test_it_goes_into_the_folder_of_standard_pays_for_nothing_twice_and_has_at_most_twice_the_calls(server):
    player = server.player()
    begun = coopbench.run("codenames", suite="standard", players=player, episodes=6)
    calls = len(server.requests)
    run = coopbench.run("codenames", suite="explain", players=player, episodes=4)
    assert (run.folder, len(server.requests) - calls) == (begun.folder, 4 * 2)
    assert coopbench.leaderboard(run).boards[0].players[0].replies == calls
    standard, explain = (coopbench.run(suite=each, players=player, dry_run=True) for each in ("standard", "explain"))
    assert standard.folder == explain.folder
    for count in lambda team: team.most_calls, lambda team: team.estimate.calls:
        assert sum(map(count, explain.teams)) <= 2 * sum(map(count, standard.teams))
    assert sum(team.estimate.calls for team in standard.teams) <= 4000


@pytest.mark.parametrize("game", GAMES + LONG_GAMES)
def test_a_briefing_is_all_that_the_controls_add_and_only_the_player_gets_it(game):
    records = list(coopbench.load(coopbench.run(game, suite="explain", players="bot/random", episodes=1)))
    by_control = {each.terms.control: each for each in records if each.partner and each.players[0] == "bot/random"}
    plain = by_control.pop(None)
    assert list(by_control) == ["told"]
    has_history = Registry().games[game].history
    for record in by_control.values():
        assert (record.instance, record.partner, record.score) == (plain.instance, plain.partner, plain.score)
        added = [
            (new.seat, new.prompt.removesuffix(old.prompt)) for new, old in zip(record.moves, plain.moves, strict=True)
        ]
        own = [text for seat, text in added if seat == 0]
        assert own[0].startswith("Before you play") and set(own[1:]) <= {"" if has_history else own[0]}
        assert not any(text for seat, text in added if seat != 0)


def test_a_strangers_game_has_told_if_its_partners_describe_themselves(caplog):
    def player(game, out):
        registry = Registry(game)
        run = coopbench.run("toy", suite="explain", players=["bot/reader", "bot/informed"], registry=registry, out=out)
        return standing(coopbench.leaderboard(run, registry=registry).boards[0], "bot/reader")

    reads = player(DESCRIBING, "described")
    assert reads.told == pytest.approx(1)
    assert "Told less Score: +0.2" in " ".join(coopbench.render("described").split())
    bare = player(replace(DESCRIBING, population=DRAWING.population), "bare")
    assert bare.told is None
    assert "do not describe themselves" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"partners": "bot/anchor-a"}, "is about the panel"),
        ({"players": "human"}, "not for people"),
    ],
)
def test_controls_that_would_mean_nothing_are_refused(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        coopbench.run("gbs", suite="explain", **arguments)


def test_unfinished_controls_are_named_and_exports_keep_controls_apart(server):
    server.respond = lambda each: error(400, "No.") if "how your partner" in str(each) else server.answer(each)
    run = coopbench.run("codenames", suite="explain", players=server.player(), episodes=2)
    (board,) = coopbench.leaderboard(run).boards
    assert (board.players[0].told, board.partial) == (None, False)
    assert "4 episodes with a briefing are unfinished" in board.notes[0] and board.notes[-1].startswith("To finish")
    coopbench.run("codenames", suite="explain", players="bot/random", episodes=2)
    for format in "csv", "moves", "chat":
        assert "told" in "".join(coopbench.export(run, format=format))


def test_without_the_controls_no_view_has_a_briefing():
    seen = []
    coopbench.run(
        "gbs",
        players=Agent(lambda request: seen.append(request.view.briefing) or "25", name="a", version=1),
        episodes=2,
    )
    assert set(seen) == {None}


def good(request):
    return HANABI.bots["adaptive"](request.view, Random(request.seed))


def now_and_then(request):
    return Random(request.seed).random() < 0.25


def bad_form(request):
    return "no idea, sorry" if now_and_then(request) else good(request)


def broken_rules(request):
    return "hint P1 red" if now_and_then(request) else good(request)


def blunders(request):
    thinker = Thinker(request.view, Convention())
    hopeless = [slot for slot, cards in enumerate(thinker.own) if not cards & thinker.table.playable]
    return f"play {hopeless[0] + 1}" if hopeless and now_and_then(request) else good(request)


def misreading(request):
    """It takes a hint to mean the oldest card that might fit, touched or not."""
    view, thinker = request.view, Thinker(request.view, Convention())
    hopeful = [slot for slot, cards in enumerate(thinker.own) if cards & thinker.table.playable]
    is_hinted = view.turns and view.turns[-1].move.kind == "hint"
    return f"play {hopeful[0] + 1}" if is_hinted and hopeful else good(request)


def unclear_hints(request):
    hints = [move for move in request.view.moves if move.startswith("hint")]
    return Random(request.seed).choice(hints) if good(request) in hints else good(request)


PLANTED = {
    bad_form: "format",
    broken_rules: "rule",
    blunders: "blunder",
    misreading: "misread",
    unclear_hints: "unclear",
}


@pytest.mark.slow
def test_each_planted_mistake_is_that_players_commonest_mark():
    players = [Agent(each, name=each.__name__, version=1) for each in PLANTED]
    (board,) = coopbench.leaderboard(coopbench.run("hanabi", players=players, episodes=18)).boards
    for stand_in, mark in PLANTED.items():
        marks = standing(board, stand_in.__name__).marks
        assert max(marks, key=marks.get) == mark


def test_a_profile_leads_with_the_game_in_which_a_player_is_furthest_below_the_best_reference():
    registry = Registry(DRAWING, replace(DRAWING, name="other"))
    lazy = Agent(lambda request: "?" if request.view.luck in unlucky else "50", name="lazy", version=1)
    unlucky = {episode.pending[0].view.luck for episode in coopbench.deal("other", 3, registry=registry, split="test")}
    run = coopbench.run(["toy", "other"], players=lazy, episodes=8, registry=registry)
    said = " ".join(coopbench.render(run).split())
    assert "furthest behind the best reference in other" in said and "with a forfeit: 37.5% in other" in said
