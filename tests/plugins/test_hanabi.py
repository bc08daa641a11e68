from itertools import permutations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench_hanabi import GAME, rules
from coopbench_hanabi.table import DECK, Card, Table
from stock import mean_score, most_tokens, panel_score, table


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_rules_agree_with_openspiels_at_every_turn(players):
    from hanabi_oracle import compare  # --quick does not install it

    assert compare(players, 40).keys() >= {"out_of_lives", "out_of_cards"}


def stacked(*top, **settings):
    """The rules' generator, for a deck with these cards on top, and its first question."""
    rest = list(DECK)
    for card in top:
        rest.remove(card)
    game = rules.play(rules.Deal(deck=(*top, *rest), first=0, settings=rules.Settings(**settings)))
    return game, next(game)[0]


def after(replies, *top, **settings):
    """The outcome after these replies or, if the game goes on, the next view."""
    game, ask = stacked(*top, **settings)
    try:
        for reply in replies:
            (ask,) = game.throw(coopbench.Forfeit((ask.seat,))) if reply is None else game.send([ask.parse(reply)])
    except StopIteration as end:
        return end.value
    return ask.view


HANDS = [Card("blue", rank) for rank in (1, 5, 3, 3, 4)] + [Card("white", rank) for rank in (2, 2, 4, 4, 5)]


@pytest.mark.parametrize(("keep", "score"), [(True, 0.04), (False, 0)])
@pytest.mark.parametrize(("last", "ending"), [("play 1", "out_of_lives"), (None, "forfeit")])
def test_a_setting_decides_whether_a_lost_game_keeps_its_fireworks(keep, score, last, ending):
    outcome = after(["play 1", "play 1", "play 1", last], *HANDS, keep_fireworks=keep)
    assert (outcome.ending, outcome.fireworks, outcome.score) == (ending, 1, score)


def test_a_discard_is_needed_only_if_it_lowers_the_best_score():
    # Both white 2s go, after which the white 5 is worth nothing.
    moves = [
        "hint P2 2",
        "discard 1",
        "hint P2 2",
        "discard 1",
        "hint P2 5",
        "discard 3",
        "hint P2 4",
        "discard 1",
        None,
    ]
    first, second = after(moves, *HANDS).seats
    assert (first.hints, second.discards, second.needed_discards) == (4, 4, 1)


def test_a_prompt_has_what_each_hint_said_and_when():
    prompt = after(["hint P2 4", "hint P1 3", "Answer: play slot 1", "hint P1 5"], *HANDS, deductions=True).prompt()
    assert "3. white 4, told 4 (T1); can be RYGBW4" in prompt
    assert "1. ?, told 5 (T4); can be RYGB5\n2. ?, told 3 (T2);" in prompt
    assert "4. ?, told not 3 or 5; can be RYGB124 W1\n" in prompt
    assert "T3 you played slot 1, unproved: blue 1\nT4 P2 hinted you 5: slot 1\n" in prompt


@pytest.mark.parametrize("reply", ["discard 1", "hint P2 red", "hint P1 blue", "play 6", "play 1\nplay 2"])
def test_an_illegal_move_is_refused_with_the_legal_ones(reply):
    with pytest.raises(coopbench.Illegal, match="play 5, hint P2 white"):
        after([reply], *HANDS)


@given(st.integers(2, 5), st.booleans(), st.integers(0, 70), st.randoms(use_true_random=True))
def test_nothing_that_a_seat_is_shown_depends_on_its_own_cards(players, deductions, turns, rng):
    settings = rules.Settings(players=players, deductions=deductions)
    game = Table(rng.sample(DECK, len(DECK)), players, 0)

    def view(seat):
        return rules.view_of(game, settings, seat, game.legal_moves() if seat == game.seat else None)

    while len(game.turns) < turns and not game.is_over:
        bot = GAME.bots["random" if rng.random() < 0.1 else "anchor-b"]
        game.make(game.legal_moves()[bot(view(game.seat), rng)])
    for seat in range(players):
        before = view(seat), view(seat).prompt(), view(seat).screen()
        own, deck = game.hands[seat], game.deck
        unseen = rng.sample(own + deck, len(own + deck))
        game.hands[seat], game.deck = unseen[: len(own)], unseen[len(own) :]
        assert (view(seat), view(seat).prompt(), view(seat).screen()) == before
        game.hands[seat], game.deck = own, deck


def test_a_waiting_seat_sees_its_own_view_and_has_no_buttons():
    _, ask = stacked(*HANDS)
    cards = [card for group in ask.meanwhile(1).screen().groups for card in group.cards]
    assert {"5\nblue", "?"} <= {card.text for card in cards}
    assert not any(card.reply or card.actions or card.text == "5\nwhite" for card in cards)


@pytest.mark.slow
def test_each_anchor_is_best_with_itself_and_much_worse_with_the_others():
    scores = {
        (one, other): 25 * mean_score("hanabi", [one, other], 20) for one in GAME.anchors for other in GAME.anchors
    }
    alone = [scores[name, name] for name in GAME.anchors]
    crossed = fmean(scores[pair] for pair in permutations(GAME.anchors, 2))
    assert min(alone) >= 17
    assert 7 < crossed < fmean(alone) - 3
    for partner in GAME.anchors:
        assert max(GAME.anchors, key=lambda name: scores[name, partner]) == partner
    assert 25 * fmean(mean_score("hanabi", ["silent", name], 20) for name in GAME.anchors) < crossed - 3


@pytest.mark.slow
def test_adapting_and_being_told_are_worth_what_the_docs_say_and_a_player_that_never_hints_does_badly():
    routine, adaptive, informed = (panel_score("hanabi", name, 120) for name in ("routine", "adaptive", "informed"))
    assert (adaptive - routine >= 0.05, informed - routine >= 0.1) == (True, True)
    assert panel_score("hanabi", "silent", 30) <= 0.5


@pytest.mark.parametrize("players", [3, 4, 5])
def test_the_anchors_play_larger_games(players):
    assert all(mean_score("hanabi", [name] * players, 5, players=players) > 0.5 for name in GAME.anchors)


@pytest.mark.parametrize("deductions", [False, True])
def test_a_prompt_for_two_stays_short_even_when_every_token_is_spent_on_hints(deductions):
    prompts, rng = [], Random(0)
    for episode in coopbench.deal("hanabi", 10, settings={"deductions": deductions}):
        while not episode.done:
            (request,) = episode.pending
            prompts.append(request.messages[-1]["content"])
            view = request.view
            hints = [move for move in view.moves if move.startswith("hint")]
            move = "play 5" if view.lives > 1 else rng.choice(hints or ["discard 5"])
            episode.submit(request.seat, move)
            assert request.move < GAME.max_moves(rules.Settings())
    assert most_tokens(prompts) < 1200


def test_the_analysis_tells_the_seats_apart():
    run = coopbench.run("hanabi", players="bot/silent", partners="bot/anchor-a", episodes=2)
    rows = table(coopbench.leaderboard(run, analyses=True), "How each player spends its turns")
    assert rows["bot/silent"][3] == 0 < rows["bot/anchor-a"][3]
