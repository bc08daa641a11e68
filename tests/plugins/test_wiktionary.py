import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import coopbench
from coopbench import ProviderError
from servers import DROP, WiktionaryServer


@pytest.fixture
def site(monkeypatch):
    with WiktionaryServer() as server:
        monkeypatch.setenv("COOPBENCH_WIKTIONARY_URL", server.url)
        monkeypatch.setenv("COOPBENCH_CONTACT", "lab@example.org")
        yield server


def connect():
    return coopbench.Registry().validators["wiktionary"].connect("en")


def test_a_word_needs_an_english_entry_and_is_asked_for_once(site):
    words = ["apple", "paris", "ice-cream", "perro", "zzqx", "a|b", "x" * 300]
    assert connect()(words) == connect()(words) == words[3:]
    (request,) = site.requests
    assert sorted(request["titles"].lower().split("|")) == sorted(words[:5] * 2)
    assert site.headers[0]["user-agent"] == "coopbench/1.0.0 (lab@example.org)"


def test_waiting_words_are_batched_within_the_limits(site):
    times = []
    site.respond = lambda request: times.append(time.monotonic()) or site.answer(request)
    rejected, words = connect(), [f"word{number}" for number in range(60)]
    with ThreadPoolExecutor(60) as threads:
        assert list(threads.map(rejected, ([word] for word in words))) == [[word] for word in words]
    assert 3 <= len(site.requests) <= 10
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.2


def test_a_page_without_categories_proves_nothing_until_the_answer_ends(site):
    def respond(request):
        if "clcontinue" in request:
            return site.answer(request)
        return 200, {"continue": {"clcontinue": "1|x"}, "query": {"pages": [{"ns": 0, "title": "apple"}]}}

    site.respond = respond
    assert connect()(["apple"]) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        ((200, {"error": {"code": "maxlag"}}, {"Retry-After": 5}), "slow_down"),
        ((200, {"batchcomplete": True}), "retry"),
        ((200, "<html>"), "retry"),
        ((403, "Please set a user-agent"), "stop_player"),
        (DROP, "retry"),
    ],
)
def test_a_fault_is_no_verdict(site, response, remedy):
    site.respond = lambda request: response
    with pytest.raises(ProviderError) as raised:
        connect()(["apple"])
    assert (raised.value.remedy, raised.value.retry_after) == (remedy, 5 if remedy == "slow_down" else None)
    site.respond = site.answer
    assert connect()(["apple"]) == []


@pytest.mark.slow
def test_an_outage_leaves_the_episode_unfinished_and_its_replies_are_kept(site, server, quick_retries):
    def run():
        return coopbench.run(
            "wordsync",
            seats=[server.player()] * 2,
            episodes=1,
            settings={"validator": "wiktionary", "max_rounds": 1},
            out="out",
        )

    site.respond = lambda request: (503, "down")
    assert "the validator wiktionary" in next(iter(run().unfinished))
    site.respond = site.answer
    assert run().complete
    assert len(server.requests) == 2
    site.respond = None
    assert coopbench.verify("out").ok


def test_a_title_that_comes_back_percent_encoded_gets_its_verdict(site):
    word = "İstanbul".lower()  # its capitalised form is not in NFC
    moved = [{"fromencoded": True, "from": "I%CC%87stanbul", "to": "İstanbul"}]
    category = {"ns": 14, "title": "Category:English lemmas"}
    pages = [{"ns": 0, "title": "İstanbul", "categories": [category]}, {"ns": 0, "title": word, "missing": True}]
    site.respond = lambda request: (200, {"query": {"normalized": moved, "pages": pages}})
    assert connect()([word]) == []
