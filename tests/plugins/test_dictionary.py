import ast
import csv
import string
from random import Random

import pytest
from spellchecker import SpellChecker

import coopbench
from coopbench_vectors import spoken

VALIDATORS = coopbench.Registry().validators
rejected = VALIDATORS["dictionary"].connect("en")


def test_it_knows_compounds_plurals_and_british_spellings():
    assert not rejected(
        [
            "treehouse",
            "starburst",
            "biomes",
            "lightyears",
            "well-being",
            "café",
            "colour",
            "centre",
            "apologise",
            "Paris",
        ]
    )


def test_it_rejects_classic_misspellings_and_made_up_words():
    words = [
        "occured",
        "truely",
        "millenium",
        "noticable",
        "recieve",
        "seperate",
        "blorf",
        "starwhisper",
        "moonlite",
        "a-",
        "",
    ]
    assert rejected(words) == words


def test_it_accepts_at_most_3_percent_of_random_slips():
    rng, known, slips = Random(0), SpellChecker(), []
    for word in rng.sample([word for word in spoken() if len(word) > 4], 1000):
        at = rng.randrange(len(word) - 1)
        middle = rng.choice(
            [
                word[at + 1],
                word[at + 1] + word[at],
                word[at] + word[at : at + 2],
                rng.choice(string.ascii_lowercase) + word[at + 1],
            ]
        )
        slips += known.unknown([word[:at] + middle + word[at + 2 :]])
    assert len(rejected(slips)) >= 0.97 * len(slips) > 700


def test_it_accepts_every_word_that_a_bot_says():
    assert not rejected(spoken())


@pytest.mark.slow
@pytest.mark.parametrize(("language", "word"), [("es", "perro"), ("de", "straße"), ("eu", "etxe")])
def test_it_has_other_languages(language, word):
    assert VALIDATORS["dictionary"].connect(language)([word, "zzxq"]) == ["zzxq"]


def test_it_accepts_99_percent_of_the_words_in_the_recorded_games(shared):
    with (shared / "wordsync-recorded-games.csv").open() as file:
        cells = [row[column] for row in csv.DictReader(file) for column in ("wordsPlayed1", "wordsPlayed2")]
    words = sorted({word.lower() for cell in cells for word in ast.literal_eval(cell)})
    assert len(rejected(words)) <= 0.01 * len(words)
