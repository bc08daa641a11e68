"""Answer lines that name one move and say more, through each game's own parser."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coopbench import Illegal, answer_word, lenient
from coopbench_hanabi import rules
from coopbench_hanabi.table import DECK, Card
from stock import ROOT, played

CASES = [json.loads(line) for line in (ROOT / "tests/data/answer-lines.jsonl").read_text("utf-8").splitlines()]
MORE = {
    "hanabi": {
        "Answer: discard 3 — it is the oldest": "discard 3",
        "Answer: **play 2**, because it was hinted": "play 2",
        "Answer: hint red": "hint P1 red",
        "Answer: play 2 (or 3)": None,
        "Answer: play 2 (play 3)": None,
        "Answer: play 2 - no, discard 3": None,
        "Answer: play my 2": None,
        "Answer: I choose discard 3": "discard 3",
        "Answer: hint P1 2 (red?)": None,
    },
    "gbs": {
        "Answer: (27)": 27,
        "Answer: 27 - 2": None,
        "Answer: 27 (25)": None,
        "Answer: 27, number 2": None,
        "Answer: I choose 27": 27,
        "Answer: 27 (actually less)": None,
    },
    "wordsync": {
        "Answer: river (lake)": None,
        "Answer: river - wait, that was used": None,
        'Sorry.\n\nAnswer: I say "radio".': "radio",
        "Answer: My word is **radio**": "radio",
        'Answer: I say "radio", partner says "rude".': None,
        'Answer: My partner\'s word is "heat".': None,
    },
    "codenames": {
        "Answer: ocean 2 (river 2)": None,
        'Answer: Clue: "Ocean," Number: 2.': ["ocean", 2],
        'Answer: "Ocean" (number 2)': ["ocean", 2],
        'Answer: Clue - "ocean", number - 2.': ["ocean", 2],
        'Answer: Clue "ocean" with a number 2.': ["ocean", 2],
        "Answer: Clue - ocean or river, Number: 2": None,
        "Answer: ocean, number 2?": None,
        "Answer: number 2": ["number", 2],
        "Answer: ocean 1 (number 2)": None,
        "Answer: ocean, number 1 or number 2": None,
    },
}
CASES += [{"game": game, "reply": reply, "move": move} for game, own in MORE.items() for reply, move in own.items()]


def parser(game):
    if game != "hanabi":
        return played(game).pending[0].parse
    hand = [Card("red", 2), Card("blue", 1), Card("blue", 3), Card("green", 4), Card("white", 2)]
    rest = Random(0).sample(DECK, len(DECK))
    for card in hand:
        rest.remove(card)
    turns = rules.play(rules.Deal(deck=(*hand, *rest), first=0, settings=rules.Settings()))
    (first,) = next(turns)
    (second,) = turns.send([first.parse(first.view.moves[-1])])
    return lambda reply: str(second.parse(reply))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["reply"])
def test_a_line_that_plainly_names_one_move_is_read_and_no_other(case):
    try:
        move = parser(case["game"])(case["reply"])
    except Illegal:
        move = None
    assert (list(move) if isinstance(move, tuple) else move) == case["move"]


@given(st.lists(st.sampled_from(["Answer:", "river", "lake", "(", ")", " ", " - ", "or", "\n", "it fits", ","])))
def test_it_reads_all_that_the_plain_parser_does_and_in_the_same_way(parts):
    reply = "".join(parts)
    try:
        plain = answer_word(reply)
    except Illegal:
        return
    assert lenient(answer_word)(reply) == plain
