import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import coopbench
from stock import ROOT, played

MARKUP = "<img src=x onerror=hacked=1>"


def say(page, text, when):
    """By keyboard alone: the field must have the focus."""
    expect(page.locator("h1")).to_contain_text(when)
    expect(page.locator("#move")).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_codenames_with_a_bot_from_consent_to_completion_code(serve, visit):
    Path("consent.txt").write_text(f"{MARKUP} is only text.")
    page = visit(
        serve(
            "codenames",
            "--with",
            "bot/anchor-a",
            "--episodes",
            2,
            "--consent",
            "consent.txt",
            "--completion-code",
            "C0DE",
        ),
        start=False,
    )
    expect(page.locator(".text")).to_have_text(f"{MARKUP} is only text.")
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".good")).to_have_count(5)
    say(page, f"{played('codenames').pending[0].view.board[0]} 1", "spymaster")
    expect(page.get_by_role("alert")).to_contain_text("is on the board")
    page.locator("#move").fill("")
    say(page, "THING 2", "spymaster")
    page.get_by_role("button", name="Continue").click()

    expect(page.locator("h1")).to_contain_text("Your clue is")
    for key in "Tab", "Space", "Tab":
        page.keyboard.press(key)
    chosen = page.locator("[aria-pressed=true]").inner_text()
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#verdict")).to_contain_text(f"Guessed: {chosen}")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("code")).to_have_text("C0DE")
    assert coopbench.verify("out").ok


def test_gbs_with_a_bot_across_a_reload(serve, visit):
    page = visit(serve("gbs", "--with", "bot/anchor-a", "--set", "targets=99", "--set", "max_rounds=2"))
    say(page, "7", "round 1")
    expect(page.locator("h1")).to_contain_text("round 2")
    page.reload()
    expect(page.locator("tbody tr")).to_contain_text(["too low"])
    say(page, "8", "round 2")
    expect(page.locator("#verdict")).to_contain_text("solved 0 of 1")
    assert coopbench.verify("out").ok


def test_wordsync_with_a_bot(serve, visit):
    page = visit(site := serve("wordsync", "--with", "bot/anchor-a"))
    expect(page.locator("main")).to_contain_text("You are playing with a computer program")
    say(page, "apple", "Round 1")
    say(page, "apple", "Round 2")
    page.get_by_role("button", name="Send anyway").click()
    expect(page.locator("#verdict")).to_contain_text("had been said before")
    site.stop()  # cleanly, although the page keeps asking
    assert coopbench.verify("out").ok


def test_two_people_play_through_a_reload_and_a_restart_of_the_server(serve, visit):
    site = serve("wordsync", "--with", "human", "--set", "opening=free")
    one = visit(site)
    expect(one.locator("main")).to_contain_text("1 of 2 are here")
    other = visit(site)
    say(one, "sun", "Round 1")
    say(other, "moon", "Round 1")
    say(one, "sky", "Round 2")
    expect(one.locator("#status")).to_contain_text("Waiting")
    other.reload()
    expect(other.locator("tbody td")).to_have_text(["moon", "sun"])
    site.restart()
    say(other, "Sky", "Round 2")
    for page in one, other:
        expect(page.locator("#verdict")).to_contain_text("Both said “sky”, in round 2")
    assert len(next(coopbench.load("out")).moves) == 4
    assert coopbench.verify("out").ok


def test_a_game_without_screens_works_through_its_prompts_and_markup_stays_text(serve, visit, install):
    install("plain", f"""
        import sys, coopbench
        sys.path.append({str(ROOT / "tests")!r})
        import stock

        def play(draw):
            for _ in range(2):
                yield from coopbench.ask(0, stock.Told(luck=0.5), str)
            return coopbench.Outcome(ending="told", score=1)

        coopbench_games = coopbench.hookimpl(lambda: [stock.toy(play=play)])
    """)  # fmt: skip
    page = visit(serve("toy", "--with", "bot/random", "--role", "namer"))
    say(page, MARKUP, "You are the namer")
    expect(page.locator(".text")).to_have_text(["0.5", MARKUP, "0.5"])


def test_hanabi_is_played_by_tapping_and_the_table_stays_in_view_while_the_partner_thinks(serve, visit):
    site = serve("hanabi", "--with", "human")
    pages = [visit(site), visit(site)]
    for page in pages:
        expect(page.locator("h1")).to_contain_text("Turn 1")
    mover, waiter = sorted(pages, key=lambda page: "your move" not in page.locator("h1").inner_text())
    expect(waiter.locator("h1")).to_contain_text("is thinking")
    expect(waiter.get_by_text("?", exact=True)).to_have_count(5)
    expect(waiter.get_by_role("button")).to_have_count(0)
    mover.locator("button.card").last.click()
    expect(mover.locator(".action")).to_contain_text(["Play it"])
    mover.locator("button.card").first.click()  # which takes the place of the first choice
    hint = mover.locator(".action").first
    said = hint.inner_text().removeprefix("Use a hint: ")
    hint.click()
    expect(waiter.locator(".lines")).to_have_text(f"Your partner told you: your {said}.")
    expect(waiter.locator(".card.lit").first).to_contain_text("1st?")
    expect(mover.locator("h1")).to_contain_text("Turn 2")
    expect(mover.locator(".card.lit").first).to_contain_text(f"told {said.split()[-1]}")


def test_duets_guesses_are_sent_in_the_order_of_tapping(serve, visit):
    page = visit(serve("duet", "--with", "bot/anchor-c"))
    expect(page.locator("h1")).to_contain_text("Your partner’s clue")
    cards = page.locator("button.card")
    for place in 9, 0, 4, 0, 2:
        cards.nth(place).click()
    words = [cards.nth(place).get_attribute("value") for place in (9, 4, 2)]
    expect(cards.nth(4)).to_have_attribute("data-place", "2")
    with page.expect_request("**/api/move") as sent:
        page.get_by_role("button", name="Send").click()
    assert sent.value.post_data_json["text"] == ", ".join(words)


def test_practice_comes_first_is_recorded_nowhere_and_can_be_skipped(serve, visit):
    site = serve("codenames", "--with", "bot/anchor-a", "--practice")
    page, hurried = visit(site), visit(site)
    expect(page.locator("#progress")).to_contain_text("Practice")
    assert page.locator(".card span").all_inner_texts() != list(played("codenames").pending[0].view.board)
    say(page, "ANIMAL 2", "spymaster")
    expect(page.locator("#score")).to_contain_text("Practice score")
    page.get_by_role("button", name="Practise the other role").click()
    page.locator("button.card").first.click()
    page.locator("#send").click()
    assert not list(coopbench.load("out"))
    page.get_by_role("button", name="Start the study").click()
    expect(page.locator(".card span")).to_have_text(played("codenames").pending[0].view.board)
    assert (page.title().startswith("● Your move"), page.locator("#progress").inner_text()) == (True, "")
    hurried.get_by_role("button", name="Skip the practice").click()
    hurried.get_by_role("button", name="Yes").click()
    expect(hurried.locator("h1")).to_contain_text("Your clue is")


@pytest.mark.parametrize("theme", os.environ.get("THEMES", "light").split())
def test_two_people_finish_concierge_one_in_each_seat(serve, visit, theme):
    site = serve("concierge", "--with", "human", "--episodes", 1, "--set", "rounds=3")
    pages = [visit(site, color_scheme=theme), visit(site, color_scheme=theme)]
    for page in pages:
        expect(page.locator("h1")).to_have_text(re.compile("Round 1|Dinner 1"))
    concierge, guest = sorted(pages, key=lambda page: -page.locator("#send").count())

    def look(name):
        for seat, page in enumerate([concierge, guest]):
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            if os.environ.get("SHOTS"):
                page.screenshot(path=f"{os.environ['SHOTS']}/concierge-{theme}-{name}-{seat}.png")

    reactions = iter(["A", "music", "delighted", "worse", "perfect", "D"])
    for number in 1, 2, 3:
        expect(concierge.locator("h1")).to_have_text(f"Round {number} of 3")
        for reply in "3A", "1B", "1C":  # the second thought takes the place of the first
            concierge.locator(f"[value='{reply}']").click()
        concierge.locator("#send").click()
        expect(concierge.get_by_role("alert").first).to_contain_text("Choose 3 in all")
        concierge.locator("[value='2D']").click()
        look(f"{number}a")
        concierge.locator("#send").click()
        for dinner in range(3 * number - 2, 3 * number + 1) if number < 3 else ():
            expect(guest.locator("h1")).to_have_text(f"Dinner {dinner}")
            guest.locator(f"[value='{next(reactions)}']").click()
            look(f"{number}b")
            guest.locator("#send").click()
    for page in pages:
        expect(page.locator("#verdict")).to_contain_text("The bookings came to")
    look("end")
    (record,) = coopbench.load("out")
    assert [move.reply for move in record.moves[:3]] == ["3A, 1C, 2D", "A", "music"] and coopbench.verify("out").ok


def test_two_people_talk_and_agree_in_assign(serve, visit):
    site = serve("assign", "--with", "human", "--episodes", 1)
    pages = [visit(site), visit(site)]
    for page in pages:
        expect(page.locator(".grid")).to_be_visible()
    first, second = sorted(pages, key=lambda page: -page.locator("#talk").count())
    for place in range(0, 64, 9):  # while waiting, and with one second thought
        second.locator(".grid .card").nth(place + 1 if place == 0 else place).click()
    second.locator(".grid .card").nth(0).click()
    first.locator("#talk").fill("word " * 200)
    first.locator("#say").click()
    expect(first.get_by_role("alert").first).to_contain_text("was not sent")
    first.locator("#talk").fill(MARKUP)
    first.keyboard.press("Enter")
    expect(second.locator(".bubble")).to_have_text(f"Your partner{MARKUP}")
    expect(second.locator("#picked")).to_have_text("8 of 8 chosen")
    for control in second.locator("footer button:visible, footer input, .grid").all():
        box = control.bounding_box()
        assert box["x"] + box["width"] <= 390 and box["y"] + box["height"] <= 700
    second.locator("#send").click()
    expect(first.locator(".grid .lit")).to_have_count(8)
    first.get_by_role("button", name="accept").click()
    first.get_by_role("button", name="Yes").click()
    for page in pages:
        expect(page.locator("#verdict")).to_contain_text("Both agreed on an assignment")
    (record,) = coopbench.load("out")
    assert record.outcome["agreed"] == list(range(8)) and coopbench.verify("out").ok
