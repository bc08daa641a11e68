"""Replays on the page, and the same story from `show` and `export`."""

import csv
from dataclasses import replace

import pytest

import coopbench
import crowd
from coopbench import Agent, Registry, Reply
from pages import opened
from stock import edit_record, toy

ENDINGS = {"hanabi": "and lost the last life", "duet": "an assassin, and lost the game"}


@pytest.fixture(scope="module")
def lost(tmp_path_factory):
    return coopbench.run(list(ENDINGS), players="bot/random", episodes=6, out=tmp_path_factory.mktemp("lost")).folder


@pytest.fixture(scope="module")
def html(lost):
    return coopbench.render(lost, format="html")


def worst(folder, game):
    return min((record for record in coopbench.load(folder) if record.game == game), key=lambda each: each.score)


def row(page, game):
    section = page.locator("section", has=page.get_by_role("heading", name=game, exact=True))
    return section.locator(".standings").get_by_role("button", name="bot/random")


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("game", ENDINGS)
def test_the_turn_that_lost_is_two_clicks_from_a_row_and_says_who_did_what(browser, html, lost, game, width):
    with opened(browser, html, width) as page:
        row(page, game).click()
        page.locator(".episodes button").first.click()
        (record,) = (each for each in coopbench.load(lost) if each.id in page.locator(".transcript").text_content())
        move = record.moves[-1]
        assert move.lost and ENDINGS[game] in move.line
        line = page.locator(".caption p" if width < 600 else ".move.lost .line").last
        assert line.inner_text().startswith(f"P{move.seat + 1} {move.line}")
        assert line.bounding_box()["y"] < 700
        assert record.players[move.seat] in page.locator(".move.lost h4").inner_text()
        assert page.locator(".table .card.lit").count() >= 1
        assert page.locator(".transcript").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_it_is_two_keys_too_and_the_arrows_go_from_turn_to_turn_and_from_mark_to_mark(browser, html, lost):
    with opened(browser, html) as page:

        def after(*keys):
            for key in keys:
                page.keyboard.press(key)
            return int(page.locator(".counter").inner_text().split()[1])

        row(page, "hanabi").focus()
        last = after("Enter", "Enter")
        (record,) = (each for each in coopbench.load(lost) if each.id in page.locator(".transcript").text_content())
        marked = [move.turn for move in record.moves if move.mark or move.lost]
        assert (last, after("ArrowLeft"), after("ArrowRight", "ArrowRight")) == (marked[-1], last - 1, last)
        assert [after("Shift+ArrowLeft") for _ in marked[1:]] == marked[-2::-1]
        assert (after("Home"), after("End")) == (1, last)
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("document.activeElement.ariaCurrent") == "true"


def test_a_strangers_game_has_a_plain_replay_and_so_has_one_that_is_not_installed(browser, lost, monkeypatch):
    replies = iter(["no idea", "Answer: 200"])
    agent = Agent(lambda request: next(replies), name="it", version=1)
    run = coopbench.run("toy", players=agent, role="namer", episodes=1, registry=Registry(toy()))
    assert [(move.turn, move.mark) for move in next(coopbench.load(run)).moves] == [(1, "format"), (1, "rule")]
    monkeypatch.setattr("coopbench.registry.entry_points", lambda group: [])
    with opened(browser, coopbench.render(run, lost, format="html", registry=Registry())) as page:
        page.locator("#game-1 .standings .opens").first.click()
        page.locator(".episodes button").first.click()
        assert "which is not allowed, and so forfeited" in page.locator(".move.lost").inner_text()
        page.get_by_role("button", name="Close").click()
        row(page, "hanabi").click()
        page.locator(".episodes button").first.click()
        assert ENDINGS["hanabi"] in page.locator(".move.lost").inner_text()
        assert page.locator(".table .card").count() == 0


def test_a_story_that_fails_costs_no_score():
    run = coopbench.run("toy", episodes=2, registry=Registry(replace(toy(), story=lambda *_: 1 / 0)))
    assert run.complete and {move.line for record in coopbench.load(run) for move in record.moves} == {None}


def test_show_and_export_tell_the_same_story(lost):
    record = worst(lost, "hanabi")
    lines = list(coopbench.show(lost, record.id, brief=True))
    last = record.moves[-1]
    assert lines[:2] == [f"P{seat + 1} is {name}." for seat, name in enumerate(record.players)]
    assert lines[-2].startswith(f"{last.turn:>3}. P{last.seat + 1} {last.line}  [") and "lost the game]" in lines[-2]
    assert f"  so: P{last.seat + 1} {last.line}" in "\n".join(coopbench.show(lost, record.id))
    rows = [row for row in csv.DictReader(coopbench.export(lost, format="moves")) if row["episode"] == record.id]
    assert [(row["player"], row["partner"], int(row["turn"]), row["move"], row["mark"]) for row in rows] == [
        (record.players[move.seat], record.players[1 - move.seat], move.turn, move.read, move.mark or "")
        for move in record.moves
    ]


def test_a_moves_row_has_its_tokens_and_cost(server):
    run = coopbench.run("codenames", players=server.player(options="price_in=1000,price_out=10000"), episodes=1)
    rows = list(csv.DictReader(coopbench.export(run, format="moves")))
    assert {(row["player"], row["input_tokens"], row["cost"]) for row in rows} == {
        ("local/m", "100", "0.2"),
        ("panel/minilm", "", ""),
    }


def test_an_edited_mark_does_not_verify():
    run = coopbench.run("hanabi", players="bot/random", episodes=1)
    edit_record(run.folder, 0, lambda record: record["events"][-1].update(mark="format"))
    assert not coopbench.verify(run).ok


def test_with_twelve_players_and_30_kb_of_reasoning_a_move_the_page_is_small_and_has_everyones_worst(monkeypatch):
    plain = crowd.StandIn.reply

    async def thinking(self, request):
        reply = await plain(self, request)
        return Reply(text=reply.text, reasoning=f"{request.seed} is < “that”. " * 1300 + "So this.", usage=reply.usage)

    monkeypatch.setattr(crowd.StandIn, "reply", thinking)
    page = coopbench.render(crowd.run(["hanabi", "gbs"], "out", episodes=2), format="html")
    assert len(page.encode()) < 15e6 and "So this." in page
    for game in "hanabi", "gbs":
        for name in crowd.NAMES:
            own = [each for each in coopbench.load("out") if each.game == game and each.players[0] == name]
            assert any(f'"{each.id}"' in page for each in own if each.score == min(one.score for one in own))
