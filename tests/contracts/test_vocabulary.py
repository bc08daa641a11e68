import json
from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from stock import ROOT, played

CASES = [json.loads(line) for line in (ROOT / "tests/data/word-lists.jsonl").read_text("utf-8").splitlines()]
SMALL = {"words": "words.txt", "board_size": 3, "targets": 2}


def board(text):
    Path("words.txt").write_text(text, "utf-8")
    return played("codenames", **SMALL).pending[0].view.board


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["what"])
def test_cards_in_any_script_keep_their_spelling_and_are_no_clue_in_any_letter_case(case):
    cards = case["text"].split()
    assert sorted(board(case["text"])) == sorted(cards)
    for card in cards:
        assert card in played("codenames", **SMALL).pending[0].messages[0]["content"]
        for spelling in card, card.upper(), card.lower():
            assert played("codenames", [f"{spelling} 1"], **SMALL).pending[0].role == "spymaster"
            assert played("codenames", ["zebra 1"], [spelling], **SMALL).outcome.guesses == (card,)


@pytest.mark.parametrize("saved", ["RIVER\nLAMP\nMOON", '\ufeff"moon";\r\n\r\n# mine\r\nlamp,\r\nLamp\r\n river \r\n'])
def test_a_list_saved_in_another_way_deals_the_same_boards(saved):
    assert board(saved) == board("lamp\nmoon\nriver\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple 900\npear 12\nplum 7\n", "line 1: 'apple 900' has a number beside the word"),
        ("1. apple\n2. pear\n3. plum\n", "has a number beside the word"),
        ("Term\napple\npear\nplum\n", "line 1: 'Term' looks like a header"),
        ("apple\npear,fruit\nplum\n", "line 2: 'pear,fruit' is not one word"),
    ],
)
def test_a_column_or_a_header_is_named(text, cause):
    with pytest.raises(UsageError, match=cause):
        board(text)


def test_a_panel_that_cannot_play_the_settings_is_refused_with_what_to_do(server):
    Path("words.txt").write_text("kapı\nkova\nnehir\n", "utf-8")
    for game, settings in ("codenames", SMALL), ("wordsync", {"language": "de"}):
        with pytest.raises(UsageError, match=r"only English.*--with each-other"):
            coopbench.run(game, players=server.player(), settings=settings)
        assert coopbench.run(
            game, players=server.player(), partners="each-other", settings=settings, dry_run=True
        ).teams
    assert not server.requests
