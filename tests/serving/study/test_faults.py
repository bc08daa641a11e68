"""In a browser, each way in which a study could lose data or people."""

import json
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

import coopbench
from pages_of_studies import PAIRS, SHORT_GBS, eventually, finish, rows, send, shows
from servers import HANG, completion, error

BLOCK_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })"


def test_a_worker_is_one_participant_in_any_browser_and_can_be_paid(serve, visit):
    back = "https://example.invalid/complete?cc=C0DE"
    site = serve(*SHORT_GBS, "--with", "bot/anchor-a", "--completion-url", back, "--participants", 2)
    first = visit(site, "?PROLIFIC_PID=5f0abc&STUDY_ID=s&SESSION_ID=sub1")
    turker = visit(site, "?workerId=A1B2&assignmentId=as2&hitId=h")
    second = visit(site, "?PROLIFIC_PID=5f0abc", start=False)
    expect(second.locator("#name")).to_have_text(first.locator("#name").inner_text())
    send(second, "20")
    finish(first)
    expect(second.locator("#return")).to_have_attribute("href", back)
    expect(visit(site, "?PROLIFIC_PID=5f0abc", start=False).locator("code")).to_have_text("C0DE")
    shows(visit(site, "?PROLIFIC_PID={{%PROLIFIC_PID%}}", start=False), "no valid id")
    shows(visit(site, "?PROLIFIC_PID=third", start=False), "This study is full")

    paid, playing = rows()
    assert [paid[key] for key in ("worker", "submission", "games", "earned_code")] == ["5f0abc", "sub1", "1", "True"]
    assert [playing[key] for key in ("worker", "status", "earned_code")] == ["A1B2", "playing", "False"]
    assert playing["participant"].endswith(turker.locator("#name").inner_text().split()[-1])
    assert not any("5f0abc" in path.read_text() for path in Path("out").iterdir())
    assert Path("out.private.jsonl").stat().st_mode & 0o777 == 0o600


def test_the_researcher_sees_who_is_where_and_what_the_models_cost(serve, visit, server):
    Path("consent.txt").write_text("We store your moves.")
    server.respond = lambda request: error(500, "<b>oops") if len(server.requests) == 1 else completion("20")
    model = server.player(options="price_in=1000,price_out=10000")
    site = serve(*SHORT_GBS, "--seat", "human", "--seat", "human", "--seat", model, "--consent", "consent.txt")
    overview, pages = visit(site.overview, start=False), []
    for name in "ann", "bob", "cat":
        pages.append(visit(site, f"?workerId={name}", start=False))
        pages[-1].get_by_role("checkbox").check()
        pages[-1].get_by_role("button", name="Start").click()
        shows(overview, name)
    send(pages[0], "1"), send(pages[1], "1"), finish(pages[0])
    expect(overview.locator(".tiles .card")).to_have_text(
        ["3Joined", "1Waiting", "1Playing", "1Finished", "0Gone", "$0.20Spent"]
    )
    shows(overview, "<b>oops")
    assert all(row["consent"] == "True" and row["joined"] for row in rows())
    stranger = visit(site.overview.partition("#")[0], start=False)
    shows(stranger, "needs the researcher's link")


def test_a_double_click_a_second_tab_and_a_lost_reply_join_one_person_once(serve, visit):
    site = serve(*PAIRS)
    page = visit(site, start=False)
    other_tab = visit(site, start=False, beside=page)
    expect(other_tab.get_by_role("button", name="Start")).to_be_visible()
    page.route("**/api/join", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Start").dblclick()
    other_tab.get_by_role("button", name="Start").click()
    for each in page, other_tab:
        shows(each, "1 of 2 are here")
    assert len(rows()) == 1


def test_a_model_that_recovers_is_used_again_and_games_with_bots_go_on(serve, visit, server):
    server.respond = lambda request: error(503, "down")
    site = serve(*SHORT_GBS, "--with", server.player(options="attempts=2"), "--with", "bot/anchor-a")
    with_model = visit(site)
    send(with_model, "20")
    shows(visit(site.overview, start=False), "stopped")
    with_bot = visit(site)
    shows(with_bot, "2 computer programs")
    send(with_bot, "20"), finish(with_bot)
    shows(with_model, "You sent: 20")
    server.respond = server.answer
    finish(with_model)
    assert (coopbench.verify("out").replayed, coopbench.verify("out").abandoned) == (2, 0)


def test_with_a_hung_model_the_code_is_offered(serve, visit, server):
    server.respond = lambda request: HANG
    page = visit(serve(*SHORT_GBS, "--with", server.player(), "--patience", 2))
    send(page, "20")
    shows(page, "stop and get your completion code")
    page.get_by_role("button", name="Stop waiting").click()
    page.get_by_role("button", name="Yes: Stop waiting").click()
    expect(page.locator("code")).to_have_text("C0DE")
    assert coopbench.verify("out").ok and rows()[0]["earned_code"] == "True"


def test_a_drop_out_keeps_the_games_played_frees_a_place_and_leaves_the_other_a_new_partner(serve, visit, cli):
    flags = "--set", "group_size=2", "--set", "targets=60,70", "--participants", 2, "--patience", 4
    site = serve("gbs", "--with", "human", *flags, "--completion-code", "C0DE")
    stays, leaves = visit(site, start=False), visit(site, start=False)
    for page in stays, leaves:
        page.get_by_role("button", name="Start").click()
    send(stays, "30"), send(leaves, "30"), send(stays, "35", "Game 2")
    leaves.close()
    shows(stays, "Another player has left")
    newcomer = visit(site, start=False)
    stays.get_by_role("button", name="Continue").click()
    newcomer.get_by_role("button", name="Start").click()
    for number, game in ("30", "Game 1"), ("35", "Game 2"):
        send(stays, number, game), send(newcomer, number, game)
    finish(stays)

    assert "1 episodes of a study were abandoned" in cli("verify", "out").stdout
    abandoned = json.loads(Path("out/abandoned.jsonl").read_text())
    assert [move["reply"] for move in abandoned["events"]] == ["30", "30", "35"]
    assert abandoned["so_far"]["games"][0]["ending"] == "solved"
    assert "Your group won that game" in cli("show", "out", abandoned["id"]).stdout
    assert [(row["games"], row["abandoned"], row["earned_code"]) for row in rows()] == [
        ("1", "1", "True"),
        ("0", "1", "False"),
        ("1", "0", "True"),
    ]
    Path("out/abandoned.jsonl").write_text(json.dumps(abandoned).replace('"reply": "30"', '"reply": "31"', 1) + "\n")
    assert not coopbench.verify("out").ok


@pytest.mark.parametrize("restart", [False, True])
def test_nobody_is_paired_with_a_closed_tab(serve, visit, restart):
    site = serve(*PAIRS)
    gone = visit(site)
    shows(gone, "1 of 2 are here")
    time.sleep(0.3)
    gone.close()
    if restart:
        site.restart()
    one = visit(site)
    shows(one, "1 of 2 are here")
    shows(one, "you can stop and get your completion code")
    other = visit(site)
    send(one, "sun"), send(other, "sun"), finish(one)
    assert [row["games"] for row in rows()] == ["0", "1", "1"]


def test_a_restart_keeps_the_lobby_the_result_and_the_board_of_one_who_has_moved(serve, visit):
    site = serve(*PAIRS, "--episodes", 2)
    waits, at_result = visit(site), visit(site)
    send(waits, "sun"), send(at_result, "sun")
    expect(waits.get_by_role("button", name="Continue")).to_be_visible()
    moved, thinks = visit(site), visit(site)
    waits.get_by_role("button", name="Continue").click()
    send(moved, "sun"), send(thinks, "moon"), send(moved, "sky", "Round 2")
    shows(moved, "Waiting for your partner"), shows(waits, "1 of 2 are here")
    url = site.url
    site.restart()
    assert site.url == url
    for page in waits, at_result, moved:
        page.reload()
    shows(waits, "1 of 2 are here"), shows(at_result, "You matched"), shows(moved, "You sent: sky")
    expect(moved.locator("tbody td")).to_have_text(["sun", "moon"])


def test_a_long_downtime_counts_against_nobody(serve, visit):
    site = serve(*PAIRS, "--patience", 3)
    stays, gave_up = visit(site, start=False), visit(site, "?workerId=w", start=False)
    for page in stays, gave_up:
        page.get_by_role("button", name="Start").click()
    expect(gave_up.locator("#move")).to_be_visible()
    site.kill()
    gave_up.close()
    time.sleep(3)
    site.start()
    eventually(lambda: rows()[1]["status"] == "done")
    expect(visit(site, "?workerId=w", start=False).locator("code")).to_have_text("C0DE")
    assert [row["earned_code"] for row in rows()] == ["True", "True"]


def test_behind_a_proxy_a_502_is_shown_and_no_old_text_is_played_later(serve, visit, proxy):
    site = serve("wordsync", "--with", "bot/anchor-a")
    page = visit(proxy(site))
    expect(page.locator("#move")).to_be_visible()
    site.kill()
    send(page, "apple")
    shows(page, "That did not reach us")
    expect(page.locator("#connection")).to_be_in_viewport()
    page.locator("#move").fill("river")
    site.start()
    expect(page.locator("#connection")).to_be_hidden()
    expect(page.locator("h1")).to_contain_text("Round 1")
    page.locator("#send").click()
    expect(page.locator("tbody tr").last).to_contain_text("river")


def test_a_typo_or_a_repeat_is_queried_and_a_foul_is_its_makers(serve, visit):
    site = serve(*PAIRS)
    one, other = visit(site), visit(site)
    send(one, "friut")
    expect(one.get_by_role("alert")).to_contain_text("“friut” is not in our dictionary")
    send(one, "two words")
    expect(one.get_by_role("alert")).to_have_text("Please give exactly one word.")
    send(one, "fruit"), send(other, "moon"), send(other, "sky", "Round 2"), send(one, "Moon", "Round 2")
    expect(one.get_by_role("alert")).to_contain_text("has been used already")
    one.get_by_role("button", name="Send anyway").click()
    shows(one, "Your word “moon” had been said before"), shows(other, "Your partner’s word “moon”")
    assert [move.reply for move in next(coopbench.load("out")).moves] == ["fruit", "moon", "Moon", "sky"]


def test_a_misspelt_clue_and_a_number_that_would_be_lowered_are_queried(serve, visit):
    page = visit(serve("codenames", "--with", "bot/anchor-a", "--role", "spymaster"))
    send(page, "mamal 1", "spymaster")
    expect(page.get_by_role("alert")).to_contain_text("We do not know the word “mamal”")
    send(page, "loudspeaker 5", "spymaster")
    expect(page.get_by_role("alert")).to_contain_text("5 would count as 2")
    assert not list(coopbench.load("out"))


def test_with_storage_blocked_a_reload_keeps_the_seat(serve, visit):
    page = visit(serve(*PAIRS), script=BLOCK_STORAGE)
    page.reload()
    shows(page, "1 of 2 are here")
    expect(page.locator("#connection")).to_be_hidden()
    assert len(rows()) == 1
