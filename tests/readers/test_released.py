import ast
import json
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coopbench import Illegal, read_choices, read_number, read_word, read_word_and_number
from coopbench.frozen import digest
from coopbench_codenames.v1.rules import read_clue
from stock import ROOT

BOARD = ("APPLE", "EAR", "ICE CREAM", "NEW YORK", "PLANE", "KITE", "CAR", "CARROT", "MOUSE", "LEAF", "COLD")
LABELLED = [json.loads(line) for line in (ROOT / "tests/data/replies.jsonl").read_text("utf-8").splitlines()]


def read(kind, reply, board=BOARD):
    try:
        if kind == "clue":
            clue, number = read_clue(reply, board)
            return [clue, min(number, 2)]
        if kind == "guesses":
            return read_choices(reply, board, 2, labels=["guesser"])
        return read_word(reply) if kind == "word" else read_number(reply, 0, 50)
    except Illegal:
        return None


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: f"{case['kind']} {case['reply']!r}")
def test_each_labelled_reply_gives_its_move(case):
    assert read(case["kind"], case["reply"], case.get("board")) == case["move"]


WORDS = {
    "apple": [
        "Sure!\n\nApple", "Final answer: **apple**", "### Answer\napple", "**Answer:**\n\napple", "<answer>apple</answer>",
        "Since my partner said **pear**, I'll go with **apple**.", "Apple - a common fruit", "My word is apple.",
        "I choose apple because it is a fruit.", "Apple\n\nIt links both of our words.", "Round 3: apple", "'apple'",
        '```json\n{"reasoning": "not pear", "word": "apple"}\n```', "\\boxed{\\text{apple}}", "_apple_", "«Apple»",
        "<THINK>pear</THINK> apple", "The word I want is:\n\n**Apple**\n\nGood luck to us both!", "ａｐｐｌｅ",
        'The bridge between the two is "apple".', "Word: apple\nReason: both are fruit", "1. apple", "> apple",
        "Ready!\n\nMy word is **apple** as a common one", "I apologize. Let me try again.\n\napple",
        "Answer: apple\n<reasoning>fruit</reasoning>", "Word: apple\n\nIf that fails, next word: pear",
    ],
    "well-being": ["Well-being."],
    "नमस्ते": ["नमस्ते"],
    None: [
        "apple, pear", "apple\npear", "apple/pear", "Answer: apple or pear", "1. apple\n2. pear", "ice cream",
        "Apple\nWait, that was used already.", "Answer: pear\nActually, let me think again", "My partner said **pear**.",
        'I cannot say "apple".', "I choose apple. I choose pear.", "<think>apple</think>", "...", "r2d2", "Answer:",
        "Used words: pear", '{"word": null}', "Answer: apple (or pear)", "**apple** and **pear**",
        "**Reasoning**\nBoth are fruit, which fits.", "Let me try again.", "My word: dog\nPartner word: cat\n\nI choose pet",
    ],
}  # fmt: skip
NUMBERS = {
    25: [
        "I choose 25.", "I'll go with 25 this time.", "$25$", "$\\boxed{25}$", '{"number": 25}', "+25", "025", "twenty-five",
        "25 (down from 31)", "31 was too high.\n\n25", "Final answer: 25.", "My number is 25", "Number: 25\nReason: 31 was high",
        "Last round, my number: 20. Too low.\nI choose 25.", "<answer>25</answer><reasoning>mid</reasoning>", "What now? Answer: 25",
        "Answer: 25\n\nI raised by 3 instead of 9.", "I choose 25 instead of 20.", "Too low (by 9) Answer: 25",
    ],
    0: ["Answer: 0", "I pick **0**", "zero"],
    None: [
        "25 or 26", "25\n26", ".5", "2,5", "25%", "1e1", "−3", "Answer: -3", "Answer: 31 - 6", "25/50", "9" * 5000,
        "The sum was **12** too high and I said **31**", "31\nWait, that is too high", "Answer: 20-25", "Answer: 12.5",
        "If I pick 30 (too high) we lose, so 25 it is.",
    ],
}  # fmt: skip
CLUES = {
    ("fly", 2): [
        "FLY - 2", "FLY-2", "Clue: FLY\nNumber: 2", '{"clue": "fly", "number": 2}', "FLY two", "FLY 2 (plane, kite)",
        "PLANE and KITE both go up.\n\n**FLY 2**", "My clue is: **FLY 2**", '**Clue:** "FLY", 2', "FLY for 2",
    ],
    ("cared", 1): ["cared 1"],
    ("earth", 1): ["EARTH 1"],
    None: ["cars 1", "MICE 1", "leaves 1", "colder 1", "york 1", "icecream 1", "ice-cream 1", "kiting 1", "FLY 2 or SKY 2", "FLY -1", "FLY 1.5", "**Step 1**\nLook at the targets.", "2"],
}  # fmt: skip
GUESSES = {
    ("PLANE", "KITE"): [
        "PLANE\nKITE", "plane; kite", "1. **PLANE** - it flies\n2. **KITE** - it flies too", "I guess PLANE and KITE.",
        "Here are my guesses:\n1. PLANE\n2. KITE\n\nBoth fly, unlike a CAR.", '{"guesses": ["plane", "kite"]}', "PLANE & KITE",
        "A CAR does not fly. The words that do are **PLANE** and **KITE**.", "Guess 1: PLANE\nGuess 2: KITE",
        "First guess: plane\nSecond guess: kite", "Guess: plane\nGuess: kite", "Answer: plane (jet), kite (toy)", "**plane** (jet) and **kite** (toy)",
    ],
    ("NEW YORK", "CAR"): ["new york car", "New-York, car"],
    None: ["PLANE or KITE", "PLANE, BIRD", "Not CAR", "plane - it flies, kite - it flies", "My first guess is plane. My second guess is kite.", "ICE", "PLANE\nor maybe\nKITE", "- CAR: no\n- PLANE: yes\n- KITE: yes"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "reply", "move"),
    [
        (kind, reply, list(move) if isinstance(move, tuple) else move)
        for kind, cases in {"word": WORDS, "number": NUMBERS, "clue": CLUES, "guesses": GUESSES}.items()
        for move, replies in cases.items()
        for reply in replies
    ],
    ids=lambda value: repr(value)[:50],
)
def test_other_replies_of_the_same_kinds_give_their_move(kind, reply, move):
    assert read(kind, reply) == move


PIECES = [
    "<think>",
    "</think>",
    "**",
    "Answer:",
    "\n",
    "\ud800",
    "\u2028",
    "\x00",
    "\x1b[31m",
    "{",
    "}",
    "[",
    '"',
    "25",
    "KITE",
    " ",
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_categories=()), max_size=8)).map("".join)


@given(TEXT)
def test_any_text_gives_a_legal_move_or_none(text):
    assert read("number", text) in (None, *range(51))
    assert set(read("guesses", text) or ()) <= set(BOARD)
    with suppress(Illegal):
        assert len(read_word(text).split()) == 1
        assert read_clue(text, BOARD)[1] >= 1


@pytest.mark.parametrize(
    "unit", ["a", " ", "*", "\n", '"', "[", "a b ", "Answer: ", "<think>", "I choose ", "9", "1. x\n", "(", "- "]
)
def test_a_megabyte_is_read_without_harm(unit):
    text = unit * (1_000_000 // len(unit))
    assert [read(kind, text) for kind in ("number", "clue", "guesses")] == [None] * 3
    assert read("word", f"{text}\n</think>\nAnswer: apple") == "apple"


@given(
    st.from_regex("[a-z]{2,12}", fullmatch=True), st.sampled_from(["{}", "**{}**", "Answer: {}.", "<think>x</think>{}"])
)
def test_decoration_never_changes_a_word(word, form):
    assert read_word(form.format(word.upper())) == word


FROZEN = "stored scores depend on the released readers; give a better reader a new name"


def test_the_released_readers_read_their_corpus_as_they_did():
    board = ["APPLE", "EAR", "ICE CREAM", "NEW YORK", "PLANE", "KITE", "CAR", "WHALE", "SHIP", "MOON"]
    readers = [
        read_word,
        partial(read_number, low=0, high=100),
        partial(read_word_and_number, labels=["clue"]),
        partial(read_choices, options=board, most=2, labels=["guesser"]),
    ]
    for line in (ROOT / "tests/data/release-1/readings.jsonl").read_text("utf-8").splitlines():
        reply, *moves = json.loads(line)
        for reader, move in zip(readers, moves, strict=True):
            found = None
            with suppress(Illegal):
                found = json.loads(json.dumps(reader(reply)))
            assert found == move, f"{reply!r}: {FROZEN}"


def test_no_pattern_or_limit_in_the_released_readers_has_changed():
    """A corpus cannot reach every branch of every pattern, so the constants themselves are pinned too."""
    constants = []
    for name in "search.py", "moves.py":
        nodes = list(ast.walk(ast.parse((ROOT / "coopbench/readers/released" / name).read_text("utf-8"))))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        constants += [repr(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    assert digest(sorted(set(constants))) == "692ff198fa56", FROZEN
