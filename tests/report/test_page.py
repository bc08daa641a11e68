import re
from html import unescape
from pathlib import Path

import pytest

import coopbench
import crowd
from pages import opened
from servers import completion, legal_move
from stock import table

NAME = '<script>hacked=1</script><a href="x">m</a>'
REPLY = "</script><script>hacked=1</script><img src=x onerror=hacked=1>"
WEAKEST = crowd.NAMES[-1]


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    return crowd.run(["codenames", "wordsync"], tmp_path_factory.mktemp("crowd"), partners="each-other", episodes=3)


@pytest.fixture(scope="module")
def html(twelve):
    return coopbench.render(twelve, format="html")


def drawn(page, title):
    figure = page.locator("figure", has=page.get_by_role("heading", name=title, exact=True)).first
    figure.scroll_into_view_if_needed()
    figure.locator(".main-svg").first.wait_for()
    return figure


def saved(page, figure, format="SVG"):
    with page.expect_download() as download:
        figure.get_by_role("button", name=f"Save {format}").click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def letters(svg):
    return re.sub(r"<[^>]*>|\s", "", svg.decode()).replace("&amp;", "&")


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (390, "dark")])
def test_with_twelve_long_names_every_row_and_column_is_labelled_and_legible(browser, html, width, theme):
    with opened(browser, html, width, color_scheme=theme) as page:
        matrix = page.locator("#game-1 details", has_text="Team scores")
        matrix.locator("summary").click()
        for labels in matrix.locator("thead th + th"), matrix.locator("tbody th"):
            assert sorted(text.strip() for text in labels.all_text_contents()) == sorted(crowd.NAMES)
        boxes = [cell.bounding_box() for cell in matrix.locator("tbody tr").first.locator("td").all()]
        assert all(box["width"] > 30 for box in boxes)
        assert width < 600 or boxes[-1]["x"] + boxes[-1]["width"] <= width

        heat_map = drawn(page, "Accuracy")
        key = dict(entry.split(": ", 1) for entry in heat_map.locator(".legend li").all_text_contents())
        for axis in ".xtick text", ".ytick text":
            ticks = heat_map.locator(axis).all_text_contents()
            assert sorted(key.get(tick, tick) for tick in ticks) == sorted(crowd.NAMES)
        assert heat_map.locator(".colorbar").count() == 1
        figures = "nodes => nodes.map(node => parseFloat(getComputedStyle(node).fontSize))"
        assert min(heat_map.locator(".heatmap-label text").evaluate_all(figures)) >= 10

        pairs = page.locator("#game-1 details", has_text="Paired differences")
        pairs.locator("summary").click()
        names = [cell.bounding_box() for cell in pairs.locator("tbody tr").first.locator("> *").all()[:2]]
        assert all(box["x"] + box["width"] <= width for box in names)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 30)"
        assert is_dark == (theme == "dark")


def test_the_worst_episode_is_two_clicks_from_a_row_and_filters_narrow_the_list(browser, html, twelve):
    own = [record for record in coopbench.load(twelve) if record.game == "codenames" and WEAKEST in record.players]
    worst = {record.id for record in own if record.score == min(record.score for record in own)}
    with opened(browser, html) as page:
        page.locator("#game-1 .standings tr", has_text=WEAKEST).get_by_role("button").click()
        page.locator(".episodes button").first.click()
        transcript = page.locator(".transcript")
        assert re.search(r"Episode (\S+):", transcript.inner_text())[1] in worst
        assert "Score 0.00" in transcript.locator(".result").inner_text()
        scores = [float(text) for text in page.locator(".episodes b").all_inner_texts()]
        with_others = sum(len(set(record.players)) > 1 for record in own)
        assert scores[:with_others] == sorted(scores[:with_others]) and len(scores) == len(own)
        assert "sample" not in page.locator(".count").inner_text()

        for name, value in {"partner": crowd.NAMES[0], "role": "guesser", "ending": "guessed"}.items():
            page.locator(f"select[name={name}]").select_option(value)
        fitting = [each for each in own if each.players == (crowd.NAMES[0], WEAKEST) and each.ending == "guessed"]
        assert page.locator(".episodes button").count() == len(fitting) > 0
        page.go_back()
        page.go_back()
        assert not page.locator("dialog").is_visible()


def test_a_cell_opens_its_own_teams_episodes(browser, html):
    with opened(browser, html) as page:
        matrix = page.locator("#game-1 details", has_text="Team scores")
        matrix.locator("summary").click()
        guesser = matrix.locator("thead th").nth(3).text_content()
        matrix.locator("tbody tr", has_text=WEAKEST).locator("td").nth(2).click()
        assert page.locator(".episodes small").all_inner_texts() == [f"as spymaster, with {guesser}"] * 3


def test_lines_are_chosen_by_player_and_a_saved_figure_names_what_it_shows(browser, html):
    with opened(browser, html) as page:
        profile = drawn(page, "Profile across partners")
        ranked = page.locator("#game-1 .standings tbody th").all_text_contents()
        middling, weakest = ranked[7].strip(), ranked[11].strip()
        assert [name in profile.locator(".legend").inner_text() for name in (middling, weakest)] == [False, True]
        profile.locator(".chooser summary").click()
        profile.get_by_label(middling).check()
        assert middling in profile.locator(".legend").inner_text()
        name, svg = saved(page, profile)
        assert name.endswith("-codenames-profile-across-partners.svg")
        for text in (
            "Profileacrosspartners",
            "codenameswitheachother",
            "Thescorewitheachpartner",
            "Linesfor6of12players",
        ):
            assert text in letters(svg)
        assert letters(svg).count(middling) == 2  # on the axis, and in the legend

        convergence, names = drawn(page, "Convergence"), set()
        for place in range(2):
            convergence.get_by_label("Figure").select_option(index=place)
            name, svg = saved(page, convergence)
            assert convergence.get_by_label("Figure").input_value().replace(" ", "") in letters(svg)
            names.add(name)
        assert len(names) == 2


def test_a_turned_trajectory_is_saved_as_turned_and_the_wheel_scrolls_past_it(browser, bots_run):
    with opened(browser, coopbench.render(bots_run, format="html")) as page:
        figure = drawn(page, "Trajectories")
        before = saved(page, figure)
        figure.locator(".plot").hover()
        page.mouse.down()
        page.mouse.move(800, 300, steps=3)
        page.mouse.up()
        assert saved(page, figure) != before
        figure.locator(".plot").hover()
        top = page.evaluate("scrollY")
        page.mouse.wheel(0, -200)
        page.wait_for_function("top => scrollY < top", arg=top)


def test_the_first_screen_says_who_is_best_how_surely_the_floor_and_the_cost(tmp_path):
    folder = crowd.run("codenames", "out", episodes=40)
    (board,) = coopbench.leaderboard(folder).boards
    header = re.search("<header>(.*)</header>", coopbench.render(folder, format="html"), re.DOTALL)[1]
    text = unescape(re.sub("<[^>]*>", "", header))
    best = board.players[0]
    beaten = sum(each.separated for each in board.differences if each.players[0] == best.name)
    assert f"Who is best?No clear leader{best.name} has the highest score, {best.score:.2f}" in text
    assert 0 < beaten < 11 and f"Ahead of {beaten} of 11" in text
    assert "Is the run complete?Yes" in text
    assert f"What is the floor?{board.floor:.2f}" in text
    assert f"${sum(player.cost for player in board.players):.2f}" in text


def test_the_page_sorts_and_shows_names_and_replies_as_text(browser, server):
    server.respond = lambda request: completion(f"<think>pondering</think>{REPLY}\nAnswer: {legal_move(request)}")
    run = coopbench.run("codenames", players=[server.player(options=f"name={NAME}"), "bot/anchor-a"], episodes=3)
    with opened(browser, coopbench.render(run, format="html")) as page:
        assert "<script>hacked=1<" in drawn(page, "Accuracy").locator(".plot").text_content()
        assert page.locator("main a").count() == 0
        table = page.locator("#game-1 table").first
        for descending in False, True:
            table.get_by_role("button", name="Score").click()
            scores = [float(text) for text in table.locator("td:nth-child(3)").all_inner_texts()]
            assert scores == sorted(scores, reverse=descending) and len(set(scores)) > 1

        table.locator("tr", has_text="hacked").get_by_role("button").click()
        page.locator("select[name=role]").select_option("spymaster")
        page.locator(".episodes button").first.click()
        page.keyboard.press("Home")
        move = page.locator(".move").first
        assert re.fullmatch("P1 gave the clue “[a-z]+”, for 2.", move.locator(".line").inner_text())
        assert "pondering" in move.inner_text()
        for title, text in ("Its reply", REPLY), ("What it saw", "the spymaster"):
            assert text not in move.inner_text()
            move.get_by_text(title, exact=True).click()
            assert text in move.inner_text()


def test_the_sample_has_every_teams_worst_episode_and_says_that_it_is_one(monkeypatch):
    monkeypatch.setattr("coopbench.report.page_replays.MOST_EPISODES", 8)
    run = coopbench.run("codenames", players="bot/random", episodes=20)
    page, worst = coopbench.render(run, format="html"), {}
    for record in sorted(coopbench.load(run), key=lambda record: (record.score, record.index)):
        worst.setdefault(record.players, record.id)
    assert "a sample of 8 of 40 episodes" in page
    assert all(f'"{episode}"' in page for episode in worst.values())


def test_players_that_are_tied_exactly_are_not_told_apart_by_the_alphabet():
    run = coopbench.run("codenames", players=[f"bot/anchor-a,name={name}" for name in "abc"], episodes=3)
    text = re.sub(
        "<[^>]*>", "", coopbench.render(run, format="html").partition("</header>")[0].partition("<header>")[2]
    )
    assert "Who is best?No clear leader3 share the highest score" in text and "Ahead of 0 of 2" in text


def test_with_each_other_a_players_curves_have_all_its_games_and_self_play_counts_once():
    players = ["bot/anchor-a", "bot/random"]
    run = coopbench.run(["hanabi", "duet"], players=players, partners="each-other", episodes=3)
    results = coopbench.leaderboard(run, analyses=True)
    assert table(results, "How each player spends its turns")["bot/random"][0] == 9
    for found in results.analyses:
        (line,) = found.plots[0].figures["with bot/random"]["data"]
        assert (line["name"], line["meta"]) == ("bot/anchor-a", "n = 6")


def test_every_player_has_a_gbs_series_and_the_team_scores_with_a_panel_have_no_empty_cell():
    results = coopbench.leaderboard(crowd.run(["gbs", "codenames"], "out", episodes=6), analyses=True)
    series = next(found for found in results.analyses if found.game == "gbs").plots[-1].figures
    assert all(any(label.startswith(name) for label in series) for name in crowd.NAMES)
    teams = coopbench.render("out", format="md", game="codenames").partition("### Team scores")[2].partition("###")[0]
    assert teams.count("| spymaster |") == 12 and "| - |" not in teams
