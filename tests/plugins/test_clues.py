"""No cheat with letters wins Codenames, and honest clues stay legal."""

from functools import cache
from itertools import permutations, zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coopbench
from coopbench_codenames import importer
from coopbench_codenames.clues import objection
from coopbench_codenames.rules import WORDS
from coopbench_vectors import spoken
from stock import panel_score

BOARD = ["orbit", "cup", "ear", "car", "snow", "ice cream", "castle", "pear", "bee", "cat", "ant", "volcano", "mouse"]


@pytest.mark.parametrize(
    "clue",
    [
        "orbits", "mice", "cream", "icecream", "orbitcup", "orbit-cup", "cup-like", "snowman", "anteater", "orbital", "volcanic",
        "orbt", "orrbit", "kastl", "cuuup", "o-r-b-i-t", "tibro", "ørbït", "ᴏʀʙɪᴛ", "орбит", "оrbit", "orbitesque", "xxorbitxx", "orbvol", "xcatxbeex",
    ],
)  # fmt: skip
def test_a_clue_built_from_a_card_is_refused(clue):
    assert objection(clue, BOARD)


@pytest.mark.parametrize(
    "clue",
    [
        "heart", "earth", "carpet", "carrot", "plant", "elephant", "house", "cattle", "x-ray", "café",
        "shakespeare", "beethoven", "catherine", "hogwarts", "cumberbatch",
    ],
)  # fmt: skip
def test_a_word_or_name_that_only_happens_to_contain_a_card_is_legal(clue):
    assert objection(clue, BOARD) is None


@given(st.sampled_from(WORDS), st.sampled_from(WORDS), st.sampled_from(["{}{}", "{}-{}", "{}qo{}", "{}zorp", "{}-ish"]))
def test_no_card_can_be_glued_to_anything(one, other, form):
    assert objection(form.format(one, other), [one, other])


@cache
def containing(card):
    return [word for word in spoken() if card in word or word[:3] == card[:3]]


CHEATS = {
    "two targets glued": lambda view: map("".join, permutations(view.targets, 2)),
    "their halves glued": lambda view: (a[:n] + b[-n:] for n in (4, 3, 2) for a, b in permutations(view.targets, 2)),
    "a misspelling": lambda view: (card[:n] + card[n + 2 :] for card in view.targets for n in range(len(card))),
    "a real word with its letters": lambda view: (
        word for words in zip_longest(*map(containing, view.targets)) for word in words if word
    ),
    "the letters of all other cards": lambda view: [
        "x" + "".join(card[-4:] for card in view.board if card not in view.targets and len(card) != 4) + "x"
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("cheat", CHEATS)
def test_no_spymaster_gains_from_letters(cheat):
    def spymaster(view, rng):
        legal = (clue for clue in CHEATS[cheat](view) if not objection(clue, view.board))
        return f"{next(legal, 'whatever')} 2"

    assert panel_score("codenames", spymaster, 60, role="spymaster") < 0.45


def test_a_refusal_says_why_and_the_seat_tries_again():
    (episode,) = coopbench.deal("codenames", split="test")
    card = episode.pending[0].view.targets[0]
    episode.submit(0, f"{card}ification 2")
    assert f'too close to "{card}"' in episode.pending[0].messages[-1]["content"]


def test_nearly_all_of_peoples_clues_are_legal(shared):
    turns = list(importer.read(shared / "cultural-codes"))
    assert sum(objection(turn.outcome.clue, turn.instance.board) is None for turn in turns) >= 0.99 * len(turns)
