"""In a browser, each way in which a study could pay or treat someone unfairly."""

import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

import coopbench
from pages_of_studies import PAIRS, SHORT_GBS, eventually, finish, rows, send, shows
from servers import completion


def pair(site, visit):
    pages = [visit(site, f"?workerId={name}", start=False) for name in ("one", "other")]
    for page in pages:
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#name")).to_contain_text("You are")
    return pages


def earned():
    return [row["earned_code"] for row in rows()]


def test_a_code_that_was_offered_is_kept_and_a_newcomer_must_wait_for_theirs(serve, visit):
    site = serve(*PAIRS, "--patience", 4, "--participants", 2)
    waits = visit(site, "?workerId=w")
    shows(waits, "or stop now and get your completion code")
    waits.close()
    assert earned() == ["True"]
    eventually(lambda: rows()[0]["status"] == "done")
    newcomer = visit(site)
    shows(newcomer, "If no game has begun in")
    assert earned() == ["True", "False"]
    expect(visit(site, "?workerId=w", start=False).locator("code")).to_have_text("C0DE")


def test_someone_at_work_gets_more_time_and_someone_idle_loses_that_game_and_not_the_study(serve, visit):
    quick, slow = pair(serve(*PAIRS, "--patience", 6), visit)
    send(quick, "sun")
    expect(slow.locator("#warning")).to_contain_text("Unless you tap or type")
    slow.get_by_role("button", name="I am here").click()
    expect(slow.locator("#timer")).to_be_hidden()
    slow.locator("#move").press_sequentially("moon", delay=900)
    slow.keyboard.press("Enter")
    send(quick, "night", "Round 2")
    shows(slow, "the game could not wait")
    assert [row["status"] for row in rows()] == ["result", "left"]
    slow.get_by_role("button", name="Go on").click()
    shows(slow, "of 2 are here")


def test_the_first_page_names_both_ways_to_go_without_the_code(serve, visit):
    """tests/serving/study/test_pay.py holds the server to these."""
    terms = visit(serve(*PAIRS, "--patience", 60), start=False).locator("#terms")
    expect(terms).to_contain_text("when you have finished, and not if you stop before that")
    expect(terms).to_contain_text("away for 60 seconds before your first move in a real game, your place may go")
    expect(terms).to_contain_text("After that move, you can always come back")


def test_if_neither_of_a_pair_moves_neither_is_paid(serve, visit):
    site = serve(*PAIRS, "--patience", 3)
    for page in pair(site, visit):
        shows(page, "You did nothing for a while")
    time.sleep(4)
    site.stop()
    assert earned() == ["False", "False"]


def test_the_export_is_right_during_an_outage(serve, visit):
    site = serve(*PAIRS, "--patience", 8)
    moved, thinks = pair(site, visit)
    send(moved, "sun")
    shows(moved, "You sent: sun")
    assert earned() == ["False", "False"]
    site.kill()
    assert earned() == ["True", "False"]
    site.start()
    send(thinks, "sun")
    finish(thinks)
    assert earned() == ["True", "True"] and rows()[0]["reason"] == "our server was down"


def test_a_phone_may_sleep_while_the_partner_thinks(serve, visit):
    site = serve(*PAIRS, "--patience", 4)
    sleeps, thinks = pair(site, visit)
    send(sleeps, "sun")
    shows(sleeps, "Waiting for your partner")
    sleeps.close()
    thinks.locator("#move").press_sequentially("sunlight", delay=800)
    thinks.keyboard.press("Enter")
    send(visit(site, "?workerId=one", start=False), "day", "Round 2")
    send(thinks, "day", "Round 2")
    shows(thinks, "You matched")


def test_offline_the_clock_is_shown_and_whoever_comes_back_is_told_and_goes_on(serve, visit):
    site = serve(*PAIRS, "--patience", 5)
    waits, offline = pair(site, visit)
    expect(offline.locator("#move")).to_be_visible()
    offline.context.set_offline(True)
    offline.locator("#move").click()
    send(waits, "sun")
    expect(offline.locator("#connection")).to_contain_text("please mend it within 0:0")
    shows(waits, "Another player has left")
    offline.context.set_offline(False)
    shows(offline, "the game could not wait")
    offline.get_by_role("button", name="Go on").click()
    shows(offline, "of 2 are here")


@pytest.mark.parametrize("where", ["game", "practice", "result"])
def test_an_idle_tab_gives_up_its_place_and_the_game_waits_for_it(serve, visit, where):
    flags = "--episodes", 2, "--participants", 1, "--patience", 3, *["--practice"] * (where == "practice")
    site = serve("gbs", "--set", "targets=99", "--set", f"max_rounds={1 if where == 'result' else 3}", *flags)
    page = visit(site)
    send(page, "7")
    shows(page, "Are you still there?")
    shows(page, "so the study was paused for you")
    expect(visit(site, start=False).get_by_role("button", name="Start")).to_be_visible()
    assert coopbench.verify("out").ok
    site.restart()
    page.get_by_role("button", name="Go on").click()
    if where == "result":
        shows(page, "you chose 7")
    else:
        expect(page.locator("h1")).to_contain_text("round 2")
        expect(page.locator("tbody td").nth(1)).to_have_text("7")


def test_a_models_forfeit_is_its_own_score_and_not_the_persons(serve, visit, server):
    server.respond = lambda request: completion("no idea, sorry")
    site = serve(*SHORT_GBS, "--set", "targets=60", "--with", server.player())
    page = visit(site)
    send(page, "20")
    shows(page, "this game has no score")
    expect(page.locator("#score")).to_have_count(0)
    server.respond = lambda request: completion("20")
    page.get_by_role("button", name="Continue").click()
    send(page, "20"), finish(page)
    assert [(row["games"], row["abandoned"], row["score"]) for row in rows()] == [("1", "1", "1.0")]
    boards = coopbench.leaderboard("out").boards
    assert {player.name: player.score for board in boards for player in board.players} == {"people": 1, "local/m": 0.5}
    assert any("forfeited are not in its score" in note for board in boards for note in board.notes)


def test_a_second_enter_or_tap_does_not_confirm_a_typo(serve, visit):
    page = visit(serve("wordsync", "--with", "bot/anchor-a"))
    page.locator("#move").fill("friut")
    page.locator("#send").click()
    expect(page.locator(".confirm")).to_contain_text("may lose the game")
    first_question = page.locator(".confirm").element_handle()
    page.locator("#move").press("Enter")
    first_question.wait_for_element_state("hidden")  # the server has answered, and the question is asked anew
    anyway, again = page.locator("#anyway").bounding_box(), page.locator("#send").bounding_box()
    assert anyway["x"] + anyway["width"] < again["x"]
    assert not list(coopbench.load("out"))


def test_a_hidden_partner_that_forfeits_looks_like_a_person_who_left(serve, visit, server):
    server.respond = lambda request: completion("no idea, sorry")
    seen = []
    for partner in server.player(), "human":
        site = serve(*PAIRS[:2], partner, *PAIRS[3:], "--hide-partner", "--patience", 3)
        page = visit(site, start=False)
        terms = page.locator("#terms").inner_text()
        page.get_by_role("button", name="Start").click()
        if partner == "human":
            visit(site)
        expect(page.locator("#clock")).to_contain_text("for your move")
        send(page, "sun")
        expect(page.locator("#verdict")).to_be_visible()
        seen.append((terms, page.locator("main").inner_text()))
        site.stop()
        Path("out").rename(f"out{len(seen)}")
    assert seen[0] == seen[1]


def test_a_second_question_mark_keeps_the_workers_id_and_a_full_study_says_what_to_do(serve, visit):
    site = serve(*SHORT_GBS, "--participants", 1)
    late = visit(site, start=False)
    expect(late.get_by_role("button", name="Start")).to_be_visible()
    visit(site, "?source=x?PROLIFIC_PID=5f0abc&SESSION_ID=s")
    assert rows()[0]["worker"] == "5f0abc"
    late.get_by_role("button", name="Start").click()
    shows(late, "please return your submission")
    expect(late.get_by_role("button")).to_have_count(0)
    overview = visit(site.overview, start=False)
    for heading in "To be paid", "Worker", "Abandoned":
        expect(overview.get_by_role("columnheader", name=heading)).to_be_in_viewport(ratio=0.5)
