"""Whole games on small phones: what is in view, what a stray tap does, and what outlasts a reload."""

import os
import re
from itertools import cycle
from random import Random

import pytest
from playwright.sync_api import expect

import coopbench
from pages_of_studies import SHORT_GBS, send, shows
from servers import WORDS

PHONES = {"short": {"width": 375, "height": 553}, "tall": {"width": 390, "height": 700}}
WITHOUT_HOLDS = (
    "const wait = setTimeout; window.setTimeout = (work, ms) => wait(work, [500, 1200].includes(ms) ? 0 : ms)"
)
FAULTS = """(mustFit) => {
  const shown = [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility());
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const footer = document.querySelector("footer")?.getBoundingClientRect().top ?? innerHeight;
  const isLong = document.querySelector(".chat") || !document.querySelector(".news");
  return shown.filter((node) => {
    const box = node.getBoundingClientRect();
    if (hasText(node) && parseFloat(getComputedStyle(node).fontSize) < 12) return true;
    if (!box.width || node.closest(".history") && !node.matches(".history")) return false;
    if (box.left < -0.5 || box.right > innerWidth + 0.5) return true;
    if (node.matches("button:not(.grid *), input, summary, a") && Math.min(box.width, box.height) < 43.99) return true;
    if (node.matches("footer *, .news:not(:empty)") && (box.top < -0.5 || box.bottom > innerHeight + 1)) return true;
    // Each card is in view, or else at most one screen's scroll away.
    return node.matches(".card") && !isLong && box.bottom + scrollY > footer + (mustFit ? 1 : footer);
  }).map((node) => node.outerHTML.slice(0, 200));
}"""
WHOLE = {
    "gbs": ["gbs", "--set", "games=2"],
    "wordsync": ["wordsync", "--set", "max_rounds=14"],
    "codenames": ["codenames", "--episodes", 2],
    "duet": ["duet"],
    "hanabi": ["hanabi"],
    "hanabi-for-five": ["hanabi", "--set", "players=5"],
    "assign": ["assign"],
    "concierge": ["concierge"],
}
BRIEF = {
    "gbs": ["gbs", "--set", "games=1", "--set", "max_rounds=2"],
    "wordsync": ["wordsync", "--set", "max_rounds=2"],
    "codenames": ["codenames", "--episodes", 2],
    "duet": ["duet", "--set", "turns=2"],
    "hanabi": ["hanabi"],
    "assign": ["assign", "--set", "turns=6"],
    "concierge": ["concierge", "--set", "rounds=2"],
}
CONTROLS = "#send, #proceed, .advice, .choices .single, code"


def make_a_move(page, game, tap, rng, words, is_reckless=False):
    """Whatever the screen asks for. Returns the control that makes the move."""
    cards, singles = page.locator("button.card:visible"), page.locator(".choices .single")
    if page.locator("#proceed").count():
        return page.locator("#proceed")
    if page.locator("#talk").count() and not page.locator(".bubble.own").count():
        page.locator("#talk").fill("My best are Elm with Rivers, and Fir with Sleep. What are yours?")
        return page.locator("#say")
    if singles.count() and not (page.locator(".grid button").count() and rng.random() < 0.5):
        tap(singles.last)
        return page.locator("#anyway")
    if page.locator("#move").count():
        typed = {"gbs": lambda: str(rng.randint(0, 9)), "wordsync": lambda: next(words)}
        page.locator("#move").fill(typed.get(game, lambda: f"{rng.choice(['weather', 'emotion', 'history'])} 1")())
    elif page.locator(".advice").count():
        action = page.locator(".action[value^=play]" if is_reckless else ".action:not([value^=play])").last
        while not action.count():
            tap(cards.last if is_reckless else cards.nth(rng.randrange(cards.count())))
        return action
    else:
        places = {"assign": range(0, 64, 9), "concierge": [0, 5, 10]}.get(game) or [rng.randrange(cards.count())]
        for card in map(cards.nth, places):
            if card.get_attribute("aria-pressed") == "false":
                tap(card)
    return page.locator("#send")


@pytest.mark.parametrize("game", WHOLE)
@pytest.mark.parametrize("phone", PHONES)
def test_each_game_is_played_to_its_end_with_the_news_and_the_controls_in_view(serve, visit, game, phone):
    site = serve(*WHOLE[game], "--with", "panel" if game == "assign" else "bot/anchor-b", "--completion-code", "C0DE")
    theme, rng, words = "dark" if phone == "short" else "light", Random(0), iter(WORDS)
    page = visit(site, start=False, color_scheme=theme, viewport=PHONES[phone], script=WITHOUT_HOLDS)
    expect(page.locator(".rule").nth(2)).to_be_visible()
    assert "Answer:" not in page.locator("main").inner_text()
    page.get_by_role("button", name="Start").click()

    def look():
        assert page.evaluate(FAULTS, phone == "tall" and game != "hanabi-for-five") == []
        assert not re.search(r"\b(P\d|T\d+|slots?|key)\b", page.locator("main").text_content())
        if os.environ.get("SHOTS"):
            page.screenshot(path=f"{os.environ['SHOTS']}/{game}-{phone}-{step:03}.png")

    for step in range(200):  # noqa: B007
        expect(page.locator(CONTROLS).first).to_be_visible()
        look()
        if page.locator("code").count():
            break
        control = make_a_move(page, game, lambda each: each.click(), rng, words)
        look()
        heading = page.locator("h1").element_handle()
        control.click()
        heading.wait_for_element_state("hidden")
    expect(page.locator("code")).to_have_text("C0DE")
    assert coopbench.verify("out").ok


@pytest.mark.parametrize("game", BRIEF)
def test_a_double_tap_on_any_control_makes_one_move_and_skips_no_result(serve, visit, game):
    site = serve(*BRIEF[game], "--with", "panel" if game == "assign" else "bot/anchor-b", "--completion-code", "C0DE")
    page, gaps, rng, words = visit(site), cycle([100, 400, 250]), Random(0), iter(WORDS)
    taken, results = [], 0
    page.on("response", lambda each: re.search("api/(move|proceed|stop)", each.url) and each.ok and taken.append(each))

    def tap_twice(control):
        """The page itself times the second tap, which goes to whatever then lies under the finger."""
        control.click(trial=True)
        control.evaluate(
            """(node, gap) => new Promise((done) => {
              const { x, y, width, height } = node.getBoundingClientRect();
              const tap = () => document.elementFromPoint(x + width / 2, y + height / 2)?.closest("button")?.click();
              setTimeout(() => (tap(), setTimeout(done, 150)), gap);
              tap();
            })""",
            next(gaps),
        )

    while expect(page.locator(CONTROLS).first).to_be_visible() or not page.locator("code").count():
        results += page.locator("#verdict").count()
        before, control = len(taken), make_a_move(page, game, tap_twice, rng, words, is_reckless=True)
        heading = page.locator("h1").element_handle()
        tap_twice(control)
        heading.wait_for_element_state("hidden")
        assert len(taken) == before + 1
    records = list(coopbench.load("out"))
    moves = sum(record.team[move.seat].kind == "human" for record in records for move in record.moves)
    assert (results, len(taken)) == (len(records), moves + len(records))


def test_what_was_typed_or_picked_outlasts_a_refusal_and_a_reload(serve, visit):
    page = visit(serve("assign"))
    page.locator("#talk").fill("Elm suits Rivers")
    page.locator(".grid .card").nth(0).click()
    page.locator("#send").click()
    shows(page, "Choose 8 in all")
    for place in range(9, 64, 9):
        page.locator(".grid .card").nth(place).click()
    page.locator("#send").click()
    shows(page, "Send your message, or clear it first")
    page.reload()
    expect(page.locator("#talk")).to_have_value("Elm suits Rivers")
    expect(page.locator("#picked")).to_have_text("8 of 8 chosen")


def test_the_screen_is_kept_awake_until_the_end(serve, visit):
    counting = """window.locks = 0;
      const request = async () => (locks++, { released: false, release() { this.released ||= (locks--, true) } });
      Object.defineProperty(navigator, "wakeLock", { value: { request } });"""
    page = visit(serve(*SHORT_GBS), script=counting)
    send(page, "7")
    expect(page.locator("#verdict")).to_be_visible()
    assert page.evaluate("locks") == 1
    page.get_by_role("button", name="Continue").click()
    shows(page, "C0DE")
    assert page.evaluate("locks") == 0


def test_practice_covers_both_roles_with_a_result_between(serve, visit):
    page, rng, titles = visit(serve("codenames", "--practice")), Random(0), []
    for button in "Practise the other role", "Start the study":
        expect(page.locator("#send")).to_be_visible()
        titles.append(page.locator("h1").inner_text())
        make_a_move(page, "codenames", lambda each: each.click(), rng, None).click()
        page.get_by_role("button", name=button).click()
    expect(page.locator("#progress")).not_to_contain_text("Practice")
    assert sorted("spymaster" in title for title in titles) == [False, True]


def test_the_overview_goes_on_while_text_is_selected(serve, visit):
    site = serve(*SHORT_GBS)
    visit(site, "?workerId=first")
    overview = visit(site.overview, start=False)
    overview.get_by_text("first").select_text()
    visit(site, "?workerId=second")
    shows(overview, "second")
    assert overview.evaluate("getSelection().toString().trim()") == "first"
