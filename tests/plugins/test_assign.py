import json
from itertools import permutations
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coopbench
from coopbench import UsageError
from coopbench_assign import GAME, grid, rules
from coopbench_assign.grid import Proposal
from servers import PROPOSAL
from stock import panel_score, played, standing

DEAL = rules.deal(rules.Settings(), Random(0)).model_copy(update={"first": 0})
BEST = str(Proposal(grid.best(DEAL.values)))


def shown(deal, replies, seat):
    """All that a seat is shown while these replies are played, and the outcome if they end the game."""
    game, seen = rules.play(deal), []
    (ask,) = next(game)
    try:
        for reply in [*replies, None]:
            view = ask.view if ask.seat == seat else ask.meanwhile(seat)
            seen.append((view, view.screen(), ask.seat == seat and view.prompt()))
            if reply is not None:
                (ask,) = game.send([ask.parse(reply)])
    except StopIteration as end:
        return seen, end.value
    return seen, None


def test_the_best_assignment_is_the_best_of_all_and_scores_one():
    assert grid.worth(DEAL.values, grid.best(DEAL.values)) == max(
        grid.worth(DEAL.values, each) for each in permutations(range(8))
    )
    outcome = shown(DEAL, ["Message: Hello.", PROPOSAL, "reject", BEST, "Answer: accept"], 0)[1]
    assert (outcome.ending, outcome.score, [act.seat for act in outcome.acts]) == ("agreed", 1, [0, 1, 0])


def test_with_no_turn_or_proposal_left_there_is_no_agreement():
    limits = DEAL.limits
    for replies in ["pass"] * limits.turns, [BEST, "reject"] * 2 * limits.proposals:
        outcome = shown(DEAL, replies, 0)[1]
        assert (outcome.ending, outcome.score) == ("no_agreement", 0)


@pytest.mark.parametrize(
    "reply",
    [
        f"Answer: propose {PROPOSAL}.",
        "Answer: **Propose:** " + PROPOSAL.replace(" ", "–").replace(",–", "; "),
        "Answer: " + ", ".join(" to ".join(reversed(pair.split())) for pair in reversed(PROPOSAL.lower().split(", "))),
    ],
)
def test_a_proposal_is_read_in_any_order_and_with_any_marks(reply):
    assert played("assign").pending[0].parse(reply) == Proposal(tuple(range(8)))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (PROPOSAL.replace("Whales", "Optics"), "Optics 2 times, Whales 0 times"),
        ("Answer: propose Alder Optics", "Birch 0 times"),
        (f"Answer: {PROPOSAL}?", "must end with"),
        ("Message: " + "more " * 200, "was not sent"),
    ],
)
def test_a_bad_turn_is_refused_with_its_cause(reply, cause):
    with pytest.raises(coopbench.Illegal, match=cause):
        played("assign").pending[0].parse(reply)


def test_the_words_are_for_the_whole_game_and_a_whole_table_does_not_fit():
    half = "Message: " + "word " * (DEAL.limits.words // 2 + 1)
    with pytest.raises(coopbench.Illegal, match="was not sent"):
        shown(DEAL, [half, "pass", half], 0)
    table = " ".join(f"{grid.pair(*cell)} {value}" for cell, value in grid.cells(DEAL.known(0)).items())
    with pytest.raises(coopbench.Illegal, match="was not sent"):
        shown(DEAL, [f"Message: {table}"], 0)


TURNS = st.lists(st.sampled_from([["Message: Fir is good."], ["pass"], [PROPOSAL, "reject"]]), max_size=3)


@given(st.integers(0, 1), TURNS, st.randoms(use_true_random=True))
def test_nothing_that_a_seat_is_shown_depends_on_the_others_values_scale_or_thinking(seat, turns, rng):
    replies = [reply for turn in turns for reply in turn]
    values = [
        [value if DEAL.masks[seat][row][column] else rng.randrange(100) for column, value in enumerate(own)]
        for row, own in enumerate(DEAL.values)
    ]
    masks, scales = list(DEAL.masks), list(DEAL.scales)
    masks[1 - seat], scales[1 - seat] = [[rng.random() < 0.4 for _ in range(8)] for _ in range(8)], rng.uniform(1, 10)
    other = rules.Deal(values=values, masks=masks, scales=scales, first=0, limits=DEAL.limits)
    thinking = [f"I see {rng.random()}.\n{'' if ':' in reply else 'Answer: '}{reply}" for reply in replies]
    assert shown(other, thinking, seat) == shown(DEAL, replies, seat)


@given(
    st.lists(
        st.sampled_from(['"', "\\", "”", "Turn 3 of 24.", "Your partner proposes:", "\u2028", "<b>", " "]), max_size=6
    )
)
def test_what_a_partner_writes_stays_one_quoted_line_of_the_prompt(parts):
    try:
        seen, _ = shown(DEAL, ["pass", "Message: x" + "".join(parts)], 0)
    except coopbench.Illegal:
        return
    view, screen, prompt = seen[-1]
    message, question = prompt.splitlines()
    assert json.loads(message.removeprefix("Your partner wrote: ")) == view.acts[-1].talk.text == screen.chat[-1].text
    assert question.startswith("Turn 3 of")


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_what_neither_sees_is_middling_and_neither_seat_does_well_alone(seed):
    deal = rules.deal(rules.Settings(), Random(seed))
    seen = grid.cells(deal.known(0, 1)) | grid.cells(deal.known(1, 1))
    assert [list(row) for row in deal.values] == grid.filled(seen)
    most = grid.worth(deal.values, grid.best(deal.values))
    assert all(
        grid.worth(deal.values, grid.best(grid.filled(grid.cells(deal.known(seat, 1)), 45))) < 0.95 * most
        for seat in (0, 1)
    )


@pytest.mark.slow
def test_with_the_panel_only_a_player_that_talks_and_listens_does_well():
    def probing(view, rng):
        """Never talks, guesses otherwise at each try, and accepts what it is offered."""
        if view.task == "answer" or not view.proposals_left(view.seat):
            return "accept" if view.task == "answer" else "pass"
        own = grid.filled(grid.unscaled(view.known), 60)
        return str(Proposal(grid.best([[value + rng.randint(0, 8) for value in row] for row in own])))

    assert max(panel_score("assign", bot, 40) for bot in ("accepting", "routine")) <= 0.5
    assert panel_score("assign", probing, 120) <= 0.5  # it is near the bound, so it needs more deals
    assert panel_score("assign", "adaptive", 40) >= 0.7


def test_no_wording_is_punished_by_the_panel():
    def saying(text):
        def bot(view, rng):
            reply = GAME.bots["adaptive"](view, rng)
            return f"Message: {text}" if reply.startswith("Message:") else reply

        return panel_score("assign", bot, 8)

    assert saying("Alder on Tides?") == saying("Was siehst du?")


def test_told_has_the_partners_values_in_the_players_own_scale():
    records = coopbench.load(coopbench.run("assign", suite="explain", players="bot/routine", episodes=1))
    (told,) = (record for record in records if record.terms.control == "told")
    deal, prompt = rules.Deal.model_validate(told.instance), next(move.prompt for move in told.moves if move.seat == 0)
    for (_, paper), value in grid.cells(deal.known(1, deal.scales[0])).items():
        assert f"{grid.PAPERS[paper]} {value}" in prompt.partition("Now to the game")[0]


def test_a_person_talks_and_proposes_in_the_terminal(cli):
    typed = f"What do you see?\npropose Alder Optics\n{PROPOSAL}\n" + f"{PROPOSAL}\naccept\n" * 3
    done = cli("play", "assign", "--with", "panel", "--out", "out", input=typed)
    assert 'You: "What do you see?"' in done.stderr and "Birch 0 times" in done.stderr
    assert next(coopbench.load("out")).ending == "agreed" and coopbench.verify("out").ok


def dialogue(**changes):
    """A line in the form of DialOp's."""

    def said(player, text):
        return {"type": "message", "player": player, "message": {"data": text, "from_player": player}}

    def proposed(player, pairs):
        return {"type": "proposal", "player": player, "proposal_ids": pairs}

    def answered(player, accept):
        return {"type": "proposal_response", "player": player, "response": {"accept": accept, "from_player": player}}

    whole = list(enumerate(grid.best(DEAL.values)))
    log = [said(1, "hi"), said(1, "Answer: <b>me</b>"), proposed(0, whole[:2]), answered(1, True)]
    log += [proposed(0, whole), said(0, "how is this?"), answered(1, True)]
    best = grid.worth(DEAL.values, grid.best(DEAL.values))
    line = {"table": DEAL.values, "mask1": [[*map(int, row)] for row in DEAL.masks[0]], "mask2": [[1] * 8] * 8}
    line |= {"scale1": 2.5, "scale2": 7, "action_log": log, "result": {"score": best, "best": best}}
    return json.dumps(line | changes)


def test_a_dialogue_keeps_all_that_was_written_and_a_model_plays_its_very_deal_beside_the_people(server):
    Path("d.jsonl").write_text(f"\n{dialogue()}\r\n")
    assert coopbench.import_episodes("dialop", "d.jsonl", "people") == 1
    (people,) = coopbench.load("people")
    assert [move.line for move in people.moves][:3] == ['wrote "hi"', "passed", 'wrote "Answer: \\u003cb>me\\u003c/b>"']
    run = coopbench.run(recorded="people", players=server.player(), partners="self")
    assert {json.dumps(record.instance) for record in coopbench.load(run)} == {json.dumps(people.instance)}
    (board,) = coopbench.leaderboard(run, "people").boards
    assert (standing(board, "people").score, standing(board, "local/m").finished) == (1, 1)
    assert coopbench.verify(run, "people").ok


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (dialogue(result={"score": 1, "best": 2}), "line 2: its score and best"),
        (dialogue(table=[[1]]), "line 2 is no dialogue of the assignment task: table"),
        ("{", "line 2 is no dialogue"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(line, cause):
    Path("d.jsonl").write_text(f"{dialogue()}\n{line}\n")
    with pytest.raises(UsageError, match=cause):
        coopbench.import_episodes("dialop", "d.jsonl", "people")
    assert not Path("people").exists()


def test_the_published_dialogues_have_their_recorded_values(shared):
    assert coopbench.import_episodes("dialop", shared / "dialop", "people") == 100
    (people,) = coopbench.leaderboard("people").boards[0].players
    assert (round(people.metrics["of_best"], 2), round(people.score, 2)) == (0.92, 0.8)
    assert all(move.line for record in coopbench.load("people") for move in record.moves)
