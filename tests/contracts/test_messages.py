import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coopbench import Illegal, Talk, Unreadable, answer_message, answer_option, message_or

turn = message_or(partial(answer_option, options=["Mon 9am", "pass"]), most_words=8)


@pytest.mark.parametrize(
    "reply",
    [
        "Message: Is Monday free?",
        "I hold a secret.\nMessage: Is Monday free?",
        "<think>Message: secret</think>\n**Message:** Is Monday free?\n\n",
        'Message: a draft\nNo, better:\n> message: "Is Monday free?"',
        "Answer: Message: Is  Monday\tfree?",
        "Message:\nIs Monday free?",
        "Message: Is Monday free?<think>I hold a secret.</think>",
    ],
)
def test_only_what_follows_the_last_label_is_sent(reply):
    assert answer_message(reply) == turn(reply) == Talk(text="Is Monday free?")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I hold a secret. Is Monday free?", "Message"),
        ("My message: I hold a secret", "Message"),
        ("Message: Is Monday free?\n(I hold a secret.)", "nothing may follow"),
        ("Message: I will book it.\nAnswer: Mon 9am", "has both"),
        ("Message:", "is empty"),
    ],
)
def test_a_reply_that_might_leak_or_would_be_cut_is_refused(reply, cause):
    with pytest.raises(Unreadable, match=cause):
        turn(reply)


@pytest.mark.parametrize(
    "text", ["one two three four five six seven eight nine", "123456789", "a,b,c,d,e,f,g,h,i", "x" * 200, "-" * 200]
)
def test_a_long_message_breaks_a_rule_however_it_is_packed(text):
    with pytest.raises(Illegal, match="was not sent") as refusal:
        turn(f"Message: {text}")
    assert not isinstance(refusal.value, Unreadable)


def test_a_turn_without_a_message_is_a_move():
    assert (turn("It suits us both.\nAnswer: mon 9am"), turn("pass")) == ("Mon 9am", "pass")


PIECES = st.sampled_from(
    ['"', "\\", "\n", "\r", "\u2028", "\x85", "<|im_end|>", "[INST]", "Message:", "Answer:", " ", "hi", "\u202e"]
)
TEXTS = st.lists(PIECES | st.text(max_size=4)).map("".join)


@given(TEXTS)
def test_a_message_is_one_quoted_line_that_holds_all_its_text(text):
    talk = Talk(text=text)
    quoted = f"{talk}"
    assert json.loads(quoted) == talk.text and len(quoted.splitlines()) == 1
    assert "<|" not in quoted and "[INST]" not in quoted
    assert Talk.model_validate_json(talk.model_dump_json()) == talk


@given(TEXTS, TEXTS)
def test_what_comes_before_the_label_is_never_sent(thinking, message):
    try:
        talk = answer_message(f"{thinking} SECRET\nMessage: {message}")
    except Illegal:
        return
    assert "SECRET" not in talk.text
