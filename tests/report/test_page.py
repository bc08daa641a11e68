from pathlib import Path

import pytest

import coopbench
from servers import completion, legal_move

NAME = '<script>hacked=1</script><a href="x">m</a>'
REPLY = "</script><script>hacked=1</script><img src=x onerror=hacked=1>"


@pytest.fixture
def report(browser, bots_run, server):
    server.respond = lambda request: completion(f"<think>pondering</think>{REPLY}\nAnswer: {legal_move(request)}")
    run = coopbench.run("codenames", players=server.player(options=f"name={NAME}"), episodes=3)
    Path("report.html").write_text(coopbench.render(run, bots_run, format="html"), "utf-8")
    with browser.new_context() as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(Path("report.html").resolve().as_uri())
        yield page
        assert (set(requests), errors) == ({page.url}, [])
        assert page.evaluate("window.hacked") is None


def test_the_page_draws_sorts_saves_and_shows_transcripts_as_text(report):
    plots = report.locator("figure .plot")
    assert plots.count() == report.locator(".plot .main-svg:first-child").count() == 11
    assert report.locator(".heatmaplayer image").count() == 2
    assert report.locator(".gl-container canvas").count() == 1
    assert NAME in plots.first.text_content()
    assert report.locator("main a").count() == 0
    with report.expect_download() as saved:
        report.get_by_role("button", name="Save SVG").first.click()
    assert Path(saved.value.path()).read_text().startswith("<svg")

    table = report.locator("#game-1 table").first
    for descending in False, True:
        table.get_by_role("button", name="Score").click()
        scores = [float(text) for text in table.locator("td:nth-child(3)").all_inner_texts()]
        assert scores == sorted(scores, reverse=descending)
        assert len(set(scores)) > 1
    assert NAME in table.inner_text()

    box = report.locator(".transcripts").first
    box.get_by_label("Episode").select_option(index=1)
    assert REPLY in box.locator(".said").first.inner_text()
    assert "You are the spymaster" in box.locator(".saw").first.inner_text()
    assert not box.get_by_text("pondering").is_visible()
    box.get_by_text("Reasoning").click()
    assert box.get_by_text("pondering").is_visible()
    box.get_by_label("Seat").select_option("1")
    assert box.locator(".move").count() == 1

    report.set_viewport_size({"width": 375, "height": 700})
    report.reload()
    assert report.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_large_run_states_its_sample_of_transcripts():
    run = coopbench.run("codenames", players="bot/random", partners="self", episodes=250)
    assert "A sample: 200 of 250 episodes" in coopbench.render(run, format="html")
