from collections import Counter
from itertools import permutations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench_duet import GAME, rules
from coopbench_duet.key import PAIRS, found_in
from stock import mean_score, table

DEAL = rules.deal(rules.Settings(), Random(1)).model_copy(update={"first": 0})


def cards(first, second):
    """The cards with these roles on the two sides; None is any role."""
    pairs = zip(DEAL.board, *DEAL.sides, strict=True)
    return [card for card, *roles in pairs if first in (None, roles[0]) and second in (None, roles[1])]


def after(*replies, deal=DEAL):
    """The outcome after these replies or, if the game goes on, the next question. A list is guesses after a clue."""
    game = rules.play(deal)
    (ask,) = next(game)
    try:
        for reply in replies:
            if isinstance(reply, list) and ask.view.task == "clue":
                (ask,) = game.send([ask.parse("something 1")])
            text = ", ".join(reply) if isinstance(reply, list) else reply
            (ask,) = game.throw(coopbench.Forfeit((ask.seat,))) if text is None else game.send([ask.parse(text)])
    except StopIteration as end:
        return end.value
    return ask


@given(st.randoms(use_true_random=True))
def test_every_key_has_the_same_pairs(rng):
    deal = rules.deal(rules.Settings(), rng)
    assert Counter(zip(*deal.sides, strict=True)) == PAIRS
    assert [Counter(side) for side in deal.sides] == [{"agent": 9, "assassin": 3, "bystander": 13}] * 2


def test_a_bystander_ends_the_turn_is_marked_for_one_side_and_later_guesses_stay_secret():
    (agent, later, *_), (miss, *_) = cards("agent", "bystander"), cards("bystander", "agent")
    ask = after([agent, miss, later])
    assert ask.view == after([agent, miss]).view
    assert (ask.seat, found_in(ask.view.turns), miss in ask.view.guessable) == (1, [agent], False)
    assert found_in(after([agent, miss], [miss]).view.turns) == [agent, miss]
    with pytest.raises(coopbench.Illegal):
        after([agent, miss], cards("bystander", "bystander")[:1], [miss])


@pytest.mark.parametrize(("last", "ending"), [(cards("agent", "assassin"), "assassin"), (None, "forfeit")])
def test_an_assassin_on_the_givers_side_halves_the_points_as_a_forfeit_does(last, ending):
    outcome = after(cards("agent", "bystander"), last)
    assert (outcome.ending, outcome.score) == (ending, 2.5 / 20)


def test_when_one_sides_agents_are_found_the_other_gives_every_clue():
    one, two, *rest = [card for card in cards(None, "agent") if card not in cards("agent", None)]
    ask = after([*cards("agent", None), *cards("assassin", "assassin")], [one])
    assert (ask.seat, ask.view.task, ask.view.partner_is_done) == (1, "clue", True)
    scores = [after(cards("agent", None), [one], [two], *turns).score for turns in ([rest], [[each] for each in rest])]
    assert scores == [1, 17 / 20]


def test_after_the_last_clue_each_may_guess_and_any_miss_loses():
    deal = DEAL.model_copy(update={"turns": 2})
    left = [card for card in cards(None, "agent") if card not in cards("agent", None)]
    begun = cards("agent", None), left[:1]
    ends = [after(*begun, last, deal=deal) for last in (left[1:], "No guess", cards("bystander", "bystander")[:1])]
    assert [(end.ending, end.score) for end in ends] == [
        ("won", 0.75),
        ("out_of_turns", 0.5),
        ("last_guess_missed", 0.25),
    ]
    with pytest.raises(coopbench.Illegal):
        after("something 1", "no guess")


@pytest.mark.parametrize(
    "clue", [f"{DEAL.board[0]} 1", f"{DEAL.board[0]}{DEAL.board[1]} 2", "something 10", "something 0"]
)
def test_clues_are_held_to_the_rules_of_codenames(clue):
    with pytest.raises(coopbench.Illegal):
        after(clue)


def shown(deal, seat, replies):
    """All that a seat is shown, on its turns and between them, while these replies are played."""
    game, seen = rules.play(deal), []
    (ask,) = next(game)
    for reply in [*replies, None]:
        view = ask.view if ask.seat == seat else ask.meanwhile(seat)
        seen.append((view, view.screen(), ask.seat == seat and view.prompt()))
        if reply:
            (ask,) = game.send([ask.parse(reply)])
    return seen


@given(st.integers(0, 1), st.integers(0, 14), st.randoms(use_true_random=True))
def test_nothing_that_a_seat_is_shown_depends_on_the_other_side_beyond_what_play_has_revealed(seat, moves, rng):
    deal = rules.deal(rules.Settings(), rng)
    game, replies = rules.play(deal), []
    (ask,) = next(game)
    for _ in range(moves):
        safe = [card for card in ask.view.guessable if deal.role(card, 1 - ask.seat) != "assassin"]
        replies.append("something 2" if ask.view.task == "clue" else rng.choice(safe))
        (ask,) = game.send([ask.parse(replies[-1])])
    # The other side's roles are shuffled among all the cards that this seat has not turned over.
    other = list(deal.sides[1 - seat])
    tried = [card for turn in ask.view.turns if turn.guesser == seat for card in (*turn.found, turn.miss)]
    free = [place for place, card in enumerate(deal.board) if card not in tried]
    for place, source in zip(free, rng.sample(free, len(free)), strict=True):
        other[place] = deal.sides[1 - seat][source]
    sides = (deal.sides[0], tuple(other)) if seat == 0 else (tuple(other), deal.sides[1])
    assert shown(deal.model_copy(update={"sides": sides}), seat, replies) == shown(deal, seat, replies)


def test_the_anchors_do_well_alone_and_middling_with_each_other():
    assert all(mean_score("duet", [name] * 2, 10) >= 0.6 for name in GAME.anchors)
    crossed = fmean(mean_score("duet", pair, 10) for pair in permutations(GAME.anchors, 2))
    floor = fmean(mean_score("duet", ["random", name], 10) for name in GAME.anchors)
    assert floor + 0.25 < crossed < 0.7


def test_a_list_of_words_must_fill_a_board_and_the_panel_must_know_it():
    with pytest.raises(coopbench.UsageError, match="too few for a board of 25"):
        coopbench.run("duet", settings={"words": ["apple", "pear"]})
    with pytest.raises(coopbench.UsageError, match="know only English"):
        coopbench.run("duet", settings={"words": [f"слово{letter}" for letter in "абвгдежзиклмнопрстуфхцчшэюя"]})


def test_the_analysis_tells_giving_clues_from_guessing():
    results = coopbench.leaderboard(
        coopbench.run("duet", players="bot/blind", partners="bot/anchor-c", episodes=6), analyses=True
    )
    assert table(results, "Giving clues")["bot/blind"][2] > 2 * table(results, "Guessing")["bot/blind"][2]
