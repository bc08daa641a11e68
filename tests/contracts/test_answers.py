import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coopbench import (
    Illegal,
    answer_choices,
    answer_each,
    answer_list,
    answer_number,
    answer_option,
    answer_word,
    answer_word_and_number,
    lenient,
    read_answer,
)
from coopbench_codenames.rules import read_clue
from stock import ROOT

BOARD = ("WHALE", "SHIP", "MOON", "ICE CREAM", "SNOW", "MAN", "SNOWMAN", "St.Louis", "kapı", "น้ำ")


def cases(name):
    return [json.loads(line) for line in (ROOT / "tests/data" / name).read_text("utf-8").splitlines()]


def read(kind, reply, board=BOARD, count=2, **_):
    try:
        if kind == "clue":
            clue, number = read_clue(reply, board)
            return [clue, min(number, 2)]
        if kind == "guesses":
            return answer_choices(reply, board, count)
        return answer_word(reply) if kind == "word" else answer_number(reply, 0, 50)
    except Illegal:
        return None


@pytest.mark.parametrize("case", cases("replies.jsonl"), ids=lambda case: f"{case['kind']} {case['reply']!r}")
def test_each_labelled_reply_gives_its_move(case):
    assert read(**case) == case["move"]


@pytest.mark.parametrize("case", cases("wordy-replies.jsonl"), ids=lambda case: repr(case["reply"])[:50])
def test_a_wordy_reply_gives_its_move_or_is_asked_for_again(case):
    assert read(**case) in (case["move"], None)


READ = {
    "word": ("river", [
        "Answer: lake\nAnswer: river", "### Answer:\n**River**", "> Answer: `river`", "Final Answer: “river”.", "ANSWER:river",
        "<answer>river</answer>", "Answer: \\boxed{\\text{river}}", "```\nAnswer: river\n```", '"Answer: river"', "Word: river",
        "Lake is used. Answer: river", "✅ Answer: river", "So, answer: river", 'Not "lake." Answer: river', "It flows.\n**River**", "Both hold water. I'll go with river.", "\u200briver", "Hm.\r\nAnswer: river\r\n\r\n",
    ]),
    "number": (28, ["Answer: **28**", "Answer: \\(\\boxed{28}\\)", "$\\boxed{28}$", "25 was 9 short. I choose 28.", "25 was too low.\n\n28", "**Answer: 28**", '{"number": 28}']),
    "clue": (["ocean", 2], ["Answer: Ocean, 2", "Answer: (ocean, 2)", "Answer: ocean—2", "Answer: **ocean** (2)", "Answer: ocean - 2", 'Answer: "ocean" 2.', "ocean 2 🌊"]),
    "guesses": (["WHALE", "SHIP"], ["Not moon.\nAnswer: whale, ship", "Answer: **Whale** and **Ship**", "I pick whale & ship.", "Answer:\n1. whale\n2. ship"]),
}  # fmt: skip
REFUSED = {
    "word": [
        "My partner said **pear**.", "Already used:\n\npear", "Avoid these:\n- pear", "River is best.\nThanks!", "River is best.\nCheers 😊", "Answer: lake or river",
        "I choose lake. I choose river.", "Answer: lake\nNo, that was used.", "Previous answer: lake", "Answer: ~~lake~~ river", "Answer:",
        "Last round\nMy word: lake", "I would not say lake.", '{"rejected": "lake"}', "Answer: lake?",
        "Previous Answer: lake", "Last round, my answer: lake", 'You said: "Answer: lake"', "Round 2: Answer: lake, Round 3: Answer: river",
        "Round 2: Answer: lake\nNo, that was used.",
    ],
    "number": ["Last round I said **25**.", "If I choose 25", "Answer: 25 + 3", "Sum: 25", "I go up to 30. That is more, so: +5", "The last sum was:\n25", "Last round\n25", "Too low.\nMy number: 25", "Answer: 2,5", "Answer: 25%"],
    "clue": ['"Answer: 1"', "Number: 2", "The clue is ocean.\nCount: 2", "Answer: deep sea 2", "Answer: ocean 2 or sea 2", "Answer: ocean", "Rejected:\nmusic 1"],
    "guesses": [
        "Whale is certain. I'll go with ship.", "whale, moon\nwhale, ship", "Answer: whale (moon)", "Answer: whale or ship", "Not:\n- moon", "Not this one.\nmoon",
        "Answer: ~~moon~~ ship", "Answer: whale, boat", "whale ✅\nmoon ❌", "Answer: whale > ship > not moon",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("kind", "reply"), [(kind, reply) for kind in READ for reply in READ[kind][1]])
def test_other_plain_answers_are_read(kind, reply):
    assert read(kind, reply) == READ[kind][0]


@pytest.mark.parametrize(("kind", "reply"), [(kind, reply) for kind in REFUSED for reply in REFUSED[kind]])
def test_a_recap_a_rejected_word_or_a_corrected_draft_is_never_the_move(kind, reply):
    assert read(kind, reply) is None


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("snow man", ["SNOW", "MAN"]),
        ("snowman, icecream", ["SNOWMAN", "ICE CREAM"]),
        ("KAPI, st.louis", ["kapı", "St.Louis"]),
        ("Answer: น้ำ", ["น้ำ"]),
    ],
)
def test_options_are_matched_in_any_script_and_letter_case(reply, chosen):
    assert read("guesses", reply) == chosen


def test_with_no_options_every_reply_is_refused():
    with pytest.raises(Illegal):
        answer_option("Answer: river", [])


def test_options_that_differ_only_in_a_turkish_i_are_told_apart():
    assert [answer_choices(reply, ["kır", "kir"], 1) for reply in ("kır", "kir")] == [["kır"], ["kir"]]


PIECES = [
    "<think>", "</think>", "**", "Answer: 7", "Answer: moon", "Answer:", "\n", "Wait, actually", "I choose 3.", "```", "{", '"',
    "\\boxed{", "\\boxed{9}", "}", "<answer>", "</answer>", "\ud800", "\u2028", "\x00", "x" * 30_000,
]  # fmt: skip
TEXT = st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_categories=()), max_size=8)).map("".join)
LABELS = st.sampled_from(["Answer: {}", "**Answer:** {}", "answer: **{}**", "Final answer: {}.", "Answer: {}\n\n"])


@given(TEXT, LABELS, st.from_regex("[a-z]{1,12}", fullmatch=True), st.integers(0, 50), st.permutations(BOARD))
def test_a_last_answer_line_is_read_whatever_came_before(before, label, word, number, options):
    def reply(move):
        return f"{before}\n{label.format(move)}"

    assert answer_word(reply(word)) == word
    assert answer_number(reply(number), 0, 50) == number
    assert answer_word_and_number(reply(f"{word} {number}")) == (word, number)
    assert answer_choices(reply(", ".join(options[:3])), BOARD, 3) == list(options[:3])


OPENINGS = [
    "Round 1: ", "Game 1 of 4, Round 1: ", "**Round 3:** ", "Round 3 ", "Round 3 - ", "Round 3 — ", "(Round 3) ", "[Turn 2] ",
    "19, ", "6, not 0, so ", "It was too low; ", "Too low → ", "Round 1: Answer: that was used. ",
]  # fmt: skip


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("label", ["Answer: {}", "**Answer:** {}"])
def test_the_label_may_open_any_clause_of_the_last_line(opening, label):
    moves = {"number": "28", "word": "river", "clue": "ocean 2", "guesses": "whale, ship"}
    for kind, move in moves.items():
        assert read(kind, f"Let me see.\n{opening}{label.format(move)}") == READ[kind][0]


@given(TEXT)
def test_any_text_gives_a_legal_move_or_none(text):
    assert read("number", text) in (None, *range(51))
    assert set(read("guesses", text) or ()) <= set(BOARD)
    assert len((read("word", text) or "none").split()) == 1


@pytest.mark.parametrize(
    "unit", ["a", " ", "*", "\n", '"', "[", "a b ", ". ", "Answer: ", "<think>", "I choose ", "9", "so: ", ", *"]
)
def test_a_megabyte_is_read_without_harm(unit):
    assert [read(kind, unit * (1_000_000 // len(unit))) for kind in ("number", "clue", "guesses")] == [None] * 3


def test_a_game_can_bring_its_own_form_of_move():
    def square(text):
        return text.lower() if len(text) == 2 and text[1].isdigit() else None

    assert read_answer("Not A1.\n**Answer:** B2", square, "a square") == "b2"
    with pytest.raises(Illegal, match="and then a square"):
        read_answer("A1 or B2", square, "a square")


MOVES = ("play 1", "play 2", "discard 1", "hint P2 red", "hint P2 1")


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("play 2", "play 2"),
        ("Slot 1 is junk, but discard 1 can wait.\nAnswer: **Hint p2 RED**.", "hint P2 red"),
        ("Answer: discard 1\nNo, wait.\nAnswer: play 2", "play 2"),
        ("discard 1\nplay 2", None),
        ("Answer: discard 1, play 2", None),
        ("Answer: play 1 or play 2", None),
        ("Answer: play 12", None),
        ("Answer: play 1.2", None),
        ("Answer: do not play 1", None),
        ("I choose play 1.\nAnswer: play 5", None),
    ],
)
def test_one_option_is_read_only_where_it_stands_alone(reply, move):
    if move:
        assert answer_option(reply, MOVES) == move
    else:
        with pytest.raises(Illegal, match="exactly one of these: play 1, "):
            answer_option(reply, MOVES)


@pytest.mark.parametrize("reply", ["4.2.1", "4, 2", "4, 2, 1, 3", "4, 2, 4", "4, 2, 5", "421", "4, 2, 1\n4, 1, 2"])
def test_a_list_is_never_shortened_or_mended(reply):
    with pytest.raises(Illegal):
        answer_list(reply, "1234", fewest=3, most=3)


@given(st.lists(st.sampled_from(["whale", "ship", "ice cream", "moon", "7"]), min_size=1, unique=True), st.data())
def test_a_list_keeps_its_order_however_it_is_written(chosen, data):
    joint = data.draw(st.sampled_from([", ", "; ", ",", "\n", " and "]))
    frame = data.draw(st.sampled_from(["{}", "Not the moon first.\nAnswer:\n{}"]))
    assert answer_list(frame.format(joint.join(chosen).upper()), ["7", "moon", "ice cream", "ship", "whale"]) == chosen


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("A C A", "ACA"),
        ("Answer: ACA", "ACA"),
        ("They like jazz.\n**Answer:** a, c and a.", "ACA"),
        ("Answer: 1A 2C 3A", "ACA"),
        ("2C, 3B, 1A", "ACB"),
        ("Answer: Evening 1: A; Evening 2: C; Evening 3: D", "ACD"),
        ("Answer:\n1. A\n2. C\n3. D", "ACD"),
        ("Answer: (A) (C) (D)", "ACD"),
        ("Answer: A (Thai), C (jazz), D (booth)", "ACD"),
        ('Answer: ["A", "C", "D"]', "ACD"),
        ("Answer: A C D, because they like jazz", "ACD"),
        ("Answer: A B C\nWait.\nAnswer: B B C", "BBC"),
        ("Answer: A C", None),
        ("Answer: A B C D", None),
        ("Answer: A C E", None),
        ("Answer: A/B C", None),
        ("Answer: A or B, C", None),
        ("Answer: A C D?", None),
        ("Answer: A C D (or B)", None),
        ("Answer: 1A 1C 3D", None),
        ("Answer: 1A 2C or 3D", None),
        ("Answer: 1A 2C not 3D", None),
        ("Answer: 1 2 3", None),
        ("Answer: bad", None),
        ("A: French, park, terrace", None),
        ("A B C\n\nActually, no.\n\nB B C", None),
    ],
)
def test_a_choice_for_each_of_several_questions(reply, move):
    read = lenient(partial(answer_each, options="ABCD", count=3))
    if move:
        assert read(reply) == list(move)
    else:
        with pytest.raises(Illegal):
            read(reply)


@given(st.lists(st.sampled_from("ABCD"), min_size=1, max_size=5), st.sampled_from(["", " ", ", ", "\n"]), st.randoms())
def test_choices_are_read_alike_in_a_row_and_numbered_in_any_order(letters, between, rng):
    numbered = rng.sample([f"{number}{letter}" for number, letter in enumerate(letters, 1)], len(letters))
    for written in between.join(letters), ", ".join(numbered):
        assert answer_each(f"Answer:\n{written}", "ABCD", len(letters)) == letters
