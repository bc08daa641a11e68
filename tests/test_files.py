from pathlib import Path

import pytest

import coopbench
from coopbench import UsageError
from servers import WORDS

CLEAN = "\n".join([*WORDS, "ice cream"]) + "\n"


def protocol(content):
    Path("words.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return coopbench.run("codenames", settings={"words": "words.txt"}, dry_run=True).teams[0].protocol


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n  "),
        CLEAN.upper() + CLEAN,
        CLEAN.replace("ice cream", "ice \u00a0cream"),
        CLEAN.replace("\n", ";;\n"),
        "# my words\n" + "\n".join(reversed(CLEAN.splitlines())),
    ],
)
def test_a_word_list_as_people_save_it_gives_the_same_protocol(saved):
    assert protocol(saved) == protocol(CLEAN) != protocol(CLEAN + "extra\n")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("apple\npear\nAPPLE\n", "2 different entries, too few for a board of 15"),
        (CLEAN.replace("\n", ", "), "line 1: .* is not one word"),
        ("Words\n" + CLEAN, "line 1: 'Words' looks like a header"),
        ("My word list\n" + CLEAN, "looks like a header"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_word_list_is_refused_with_its_cause(saved, cause):
    with pytest.raises(UsageError, match=cause):
        protocol(saved)


SUITE = """games = ["codenames"]
players = ["bot/random"]
episodes = 2

[set]
words = "words.txt"

[[run]]
set.board_size = 10

[[run]]
set.board_size = 12
"""


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + SUITE, SUITE.replace("\n", "  \r\n\r\n"), SUITE.replace("games", "Games").replace("coden", " Coden")],
)
def test_a_suite_as_people_save_it_gives_the_same_protocols(saved):
    Path("suites").mkdir()
    Path("suites/words.txt").write_text(CLEAN)
    Path("suites/clean.toml").write_text(SUITE)
    Path("suites/saved.toml").write_bytes(saved.encode())
    clean, other = (coopbench.run(suite=f"suites/{name}.toml", dry_run=True).teams for name in ("clean", "saved"))
    assert clean == other
    assert len({team.protocol for team in clean}) == 2


@pytest.mark.parametrize(
    ("text", "cause"), [("episods = 2", "did you mean 'episodes'"), ("games = [", "not valid TOML"), ("", "is empty")]
)
def test_a_bad_suite_is_refused_with_its_cause(text, cause):
    Path("suite.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        coopbench.run(suite="suite.toml")


def test_flags_override_a_suite():
    Path("suite.toml").write_text('games = ["gbs"]\nepisodes = 9\n[set.gbs]\ngames = 2')
    run = coopbench.run(suite="suite.toml", players="bot/random", partners="self", episodes=1, settings={"games": 1})
    assert [len(record.outcome["games"]) for record in coopbench.load(run)] == [1]
