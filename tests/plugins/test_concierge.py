from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import Agent, Forfeit
from coopbench_concierge import GAME, bayes, bots, rules
from coopbench_concierge.prompts import GuestView
from coopbench_concierge.tastes import Booking, Taste, Tastes
from stock import standing

SETTINGS = st.builds(
    rules.Settings,
    features=st.integers(1, 8),
    tastes=st.integers(1, 3),
    offers=st.integers(2, 4),
    rounds=st.integers(2, 5),
    evenings=st.integers(1, 5),
    noise=st.integers(0, 50),
)
TASTES = Tastes(
    each=(
        Taste(feature="cuisine", loves="Thai", dislikes="Greek", weight=2),
        Taste(feature="seating", loves="booth", dislikes="terrace", weight=1),
    )
)
OFFERS = (("Thai", "park", "terrace"), ("Greek", "harbour", "booth"), ("French", "market", "counter"))
"""Worth +1, -1 and 0."""


def play(deal, concierge, guest):
    """The outcome, and the concierge's views. A reply of None is a forfeit."""
    game, views = rules.play(deal), []
    (ask,) = next(game)
    try:
        while True:
            views += [ask.view] * (ask.seat == rules.CONCIERGE)
            reply = (guest if ask.seat else concierge)(ask.view)
            (ask,) = game.throw(Forfeit((ask.seat,))) if reply is None else game.send([ask.parse(reply)])
    except StopIteration as end:
        return end.value, views


def opposite(deal):
    each = (taste.model_copy(update={"loves": taste.dislikes, "dislikes": taste.loves}) for taste in deal.tastes.each)
    return deal.model_copy(update={"tastes": Tastes(each=tuple(each))})


def all_tastes(setup):
    for cared_for in combinations(setup.options, setup.tastes):
        choices = [
            [
                Taste(feature=name, loves=loves, dislikes=dislikes, weight=weight)
                for (loves, dislikes), weight in product(permutations(setup.options[name], 2), (1, 2))
            ]
            for name in cared_for
        ]
        yield from (Tastes(each=each) for each in product(*choices))


@given(SETTINGS, st.integers(), st.sampled_from(list(bots.KINDS)), st.sampled_from([0, 0.3]))
def test_whatever_ignores_the_reactions_loses_with_the_opposite_guest_all_that_it_gains(chosen, seed, kind, quits):
    def deaf(view):
        """Any function of all that it is shown but the reactions, forfeits included."""
        unheard = [each._replace(reaction="content") for each in view.past]
        rng = Random(f"{seed} {unheard} {view.model_copy(update={'past': tuple(unheard)}).prompt()} {view.setup}")
        return None if rng.random() < quits else bots.random(view, rng)

    deal, habits = rules.deal(chosen, Random(seed)), bots.draw(kind, chosen, Random(seed))
    scores = [
        play(each, deaf, lambda view: bots.react(habits, view, Random(seed)))[0].score
        for each in (deal, opposite(deal))
    ]
    assert sum(scores) == pytest.approx(1)


@pytest.mark.parametrize("split", ["test", "train"])
def test_in_both_splits_all_tastes_are_equally_likely_whatever_the_offers_and_the_guests_type(split):
    from scipy.stats import chisquare

    from coopbench.engine.dealer import Dealer

    dealer = Dealer.typed(GAME, {"features": 2, "tastes": 1, "offers": 2, "rounds": 2, "evenings": 1}, 0, split)
    deals = ((index % 4, dealer.instance(index)) for index in range(5_120))
    counts = Counter((kind, deal.tastes, deal.rounds) for kind, deal in deals)
    assert len(counts) == 4 * 8 * 16 and chisquare(list(counts.values())).pvalue > 0.01


@given(SETTINGS, st.integers())
def test_the_concierge_is_shown_nothing_of_the_tastes_but_the_reactions(chosen, seed):
    deal = rules.deal(chosen, Random(seed))
    other = deal.model_copy(update={"tastes": rules.deal(chosen, Random(seed + 1)).tastes})
    shown = []
    for each in deal, other:
        seat, waiting = Random(seed), []

        def guest(view, waiting=waiting, seat=seat):
            waiting.append(view.for_seat(rules.CONCIERGE).screen())
            return bots.random(view, seat)

        _, views = play(each, lambda view, seat=seat: bots.random(view, seat), guest)
        shown.append(([(view, view.prompt(), view.screen()) for view in views], waiting))
    assert shown[0] == shown[1]


@pytest.mark.parametrize(
    ("manner", "standard", "choice", "before", "reactions"),
    [
        ("points", 0, 1, (), {"A"}),
        ("explains", 0, 0, (), {"seating"}),
        ("explains", 0, 1, (), {"cuisine"}),
        ("rates", 0, 0, (), {"delighted"}),
        ("rates", 1, 0, (), {"content"}),
        ("rates", 1, 2, (), {"disappointed"}),
        ("compares", 0, 2, (), {"same"}),
        ("compares", 0, 2, OFFERS[1], {"better"}),
        ("compares", 0, 2, OFFERS[0], {"worse"}),
    ],
)
def test_an_attentive_guest_reacts_as_the_prompt_says(manner, standard, choice, before, reactions):
    setup = rules.deal(rules.Settings(features=3, tastes=2, offers=3), Random(0)).setup
    view = GuestView(setup=setup, tastes=TASTES, past=(), booking=Booking(OFFERS, choice, before))
    habits = bots.Habits(manner=manner, standard=standard)
    assert {bots.react(habits, view, Random(seed)) for seed in range(20)} == reactions


def test_drawn_guests_are_absent_minded_as_often_as_the_prompt_says():
    chosen = rules.Settings(features=3, tastes=2, offers=3, noise=30)
    view = GuestView(setup=rules.deal(chosen, Random(0)).setup, tastes=TASTES, past=(), booking=Booking(OFFERS, 0, ()))
    rng = Random(0)
    said = Counter(bots.react(bots.draw("points", chosen, rng), view, rng) for _ in range(40_000))
    assert [said[letter] for letter in "ABC"] == pytest.approx([32_000, 4_000, 4_000], rel=0.05)


@settings(max_examples=15)
@given(st.integers())
def test_the_ideal_learners_beliefs_are_those_of_bayes_rule_worked_out_one_guest_at_a_time(seed):
    rng = Random(seed)
    deal = rules.deal(rules.Settings(features=3, tastes=2, offers=3, rounds=3, evenings=2, noise=20), rng)
    setup, (*_, view) = deal.setup, play(deal, *[lambda view: bots.random(view, rng)] * 2)[1]

    def chance(booking, tastes, standard):
        manner = setup.manner_of(booking.reaction)
        menu, fits = setup.menu[manner], bots.aptness(manner, booking, tastes.points, standard)
        apt = [reaction for reaction, fit in zip(menu, fits, strict=True) if fit == max(fits)]
        return Fraction(4, 5) * apt.count(booking.reaction) / len(apt) + Fraction(1, 5) / len(menu)

    expected = Counter()
    for tastes, standard in product(all_tastes(setup), setup.standards):
        weight = prod(chance(booking, tastes, standard) for booking in view.past)
        expected.update({option: weight * points for option, points in tastes.points.items()})
    found = bayes.posterior(setup, view.past)
    assert all(type(each) is int for each in found.values())
    ours, true = (
        [own[option] / (sum(abs(own[each]) for each in found) or 1) for option in found] for own in (found, expected)
    )
    assert ours == pytest.approx(true, abs=1e-6)


def test_a_forfeit_leaves_the_evenings_that_remain_at_an_average_offers_worth():
    deal = rules.deal(rules.Settings(), Random(3))

    def knowing(view):
        return None if view.past else bots.informed(None, view.model_copy(update={"briefing": told}), Random(0))

    told = coopbench.Briefing("", secrets=deal.tastes)
    outcome, _ = play(deal, knowing, lambda view: "content")
    assert (outcome.ending, outcome.booked) == ("forfeit", outcome.best[:3])
    assert outcome.score == (sum(outcome.best[:3]) - sum(outcome.worst)) / (sum(outcome.best) - sum(outcome.worst))


@pytest.mark.slow
def test_only_heeding_the_guest_earns_adaptation_and_being_told_earns_the_rest():
    def thai(request):
        return " ".join("ABCD"[[offer[0] for offer in offers].index("Thai")] for offers in request.view.evenings)

    def mute(request):
        return "I would rather not."

    players = [Agent(each, name=each.__name__, version=1) for each in (thai, mute)]
    coopbench.run("concierge", suite="standard", players=[*players, "bot/anchor-a", "bot/random"], out="out")
    coopbench.run("concierge", suite="explain", players="bot/adaptive", out="out")
    (board,) = coopbench.leaderboard("out").boards
    for name in "thai", "mute", "bot/random":
        low, high = standing(board, name).adaptation_interval
        assert low < 0 < high < low + (0.4 if name == "thai" else 0.24)
    low, high = standing(board, "bot/anchor-a").adaptation_interval
    assert 0.7 < low < high < 1
    ideal = standing(board, "bot/adaptive")
    assert (ideal.adaptation, ideal.told, ideal.reference_scores["bot/informed"]) == (1, pytest.approx(1), 1)


def test_error_labels_go_to_booking_against_the_reactions_and_to_reactions_that_are_untrue():
    (episode,) = coopbench.deal("concierge", settings={"features": 1, "offers": 2, "evenings": 1, "rounds": 4})
    episode.submit(0, "A")
    loves = episode.pending[0].view.tastes.each[0].loves
    for is_truthful, heeds in (True, False), (True, True), (False, True):
        offers = episode.pending[0].view.booking.offers
        episode.submit(1, "AB"[(offers[0] == (loves,)) != is_truthful])
        (offers,) = episode.pending[0].view.evenings
        episode.submit(0, "AB"[(offers[0] == (loves,)) != heeds])
    assert [call.mark for call in episode.calls()] == [None, None, "misread", None, None, "blunder", None]


def test_a_model_can_be_the_guest_and_each_seats_calls_are_counted_apart(server):
    seats = {"concierge": ["bot/anchor-a", server.player()], "guest": [server.player(), "bot/anchor-a"]}
    most = {
        bot: coopbench.run("concierge", seats=team, episodes=1, dry_run=True).teams[0].most_calls
        for bot, team in seats.items()
    }
    assert most == {"concierge": 2 * 21, "guest": 2 * 8}
    run = coopbench.run("concierge", seats=seats["concierge"], episodes=1)
    (record,) = coopbench.load(run)
    assert (record.ending, len(server.requests)) == ("finished", 21) and coopbench.verify(run).ok


def test_adaptation_is_on_the_board_and_beside_overall_in_every_format_and_needs_no_plugin(monkeypatch):
    run = coopbench.run(["concierge", "gbs"], players="bot/anchor-a", episodes=12)
    results = coopbench.leaderboard(run)
    concierge, gbs = (board.players[0] for board in sorted(results.boards, key=lambda board: board.game))
    zero, one = (concierge.reference_scores[name] for name in ("bot/routine", "bot/adaptive"))
    assert concierge.adaptation == pytest.approx((concierge.score - zero) / (one - zero)) and gbs.adaptation is None
    rows = {row["game"]: row for row in results.rows() if row["player"] == "bot/anchor-a"}
    assert (rows["overall"]["adaptation_low"], rows["overall"]["adaptation_high"]) == concierge.adaptation_interval
    for format in "table", "md", "latex", "html":
        assert coopbench.render(run, format=format).count(f"{concierge.adaptation:.2f} (") >= 2
    monkeypatch.setattr("coopbench.registry.entry_points", lambda group: [])
    without = coopbench.leaderboard(run)
    assert without.overall[0].players[0].adaptation == concierge.adaptation


def test_there_is_no_adaptation_where_the_references_cannot_be_told_apart():
    few = coopbench.run("concierge", players="bot/anchor-a", episodes=5)
    blind = coopbench.run("concierge", players="bot/anchor-a", episodes=8, settings={"rounds": 2, "evenings": 1})
    assert [board.players[0].adaptation for board in coopbench.leaderboard(few, blind).boards] == [None, None]
