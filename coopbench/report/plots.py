"""The plots that every game gets, and writing the page's figures to files."""

import base64
import math
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import unquote

from ..contracts.metrics import Plot
from ..engine.bots import BASELINE
from ..errors import UsageError, log, require_extra
from ..scoring.boards import Board, Interval, Overall, Standing
from .tables import in_order, pair_scores

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

Figure = dict[str, Any]
SCORE_AXIS = {"title": {"text": "Score"}, "range": [0, 1.01]}
WIDEST_DRAWN = 0.6
"""Wider intervals would hide a profile's lines, and say next to nothing."""
MEASURES = {"in dollars": "US dollars", "in tokens": "Tokens, in and out,"}

FigureFormat = Literal["svg", "png", "pdf"]
MOST_SLICES = 12
"""A plot with more figures has one for each episode, and only its first are written."""
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")


def scores(table: Board | Overall) -> Plot:
    points = [(player.name, player.score or 0, player.interval) for player in table.players if player.interval]
    lines, key = _reference_lines(table, "x")
    figures = _one_each(points, "score", {"xaxis": SCORE_AXIS, **lines})
    return Plot(title="Scores", caption=f"Higher is better.{key}", figures=figures)


def _one_each(points: Sequence[tuple[str, float, Interval]], measure: str, layout: Figure) -> dict[str, Figure]:
    """A row for each name, with its value and interval."""
    trace = {
        "mode": "markers",
        "name": f"{measure}, with its 95% interval",
        "y": [name for name, _, _ in points],
        "x": [value for _, value, _ in points],
        "error_x": _errors([(value, interval) for _, value, interval in points]),
    }
    down = {"type": "category", "range": [len(points) - 0.5, -0.5]}
    return {"": {"data": [trace], "layout": layout | {"yaxis": down}}} if points else {}


def profiles(board: Board) -> Plot:
    """A line for each player, through its scores with the partners."""
    partners = in_order(board, board.partners)
    intervals = (each.interval for player in board.players for each in player.partners.values())
    is_rough = any(high - low > WIDEST_DRAWN for low, high in intervals)
    lines = []
    for player in board.players:
        own = {name: player.partners[name] for name in partners if name in player.partners}
        lines.append(
            {
                "name": player.name,
                "mode": "lines+markers",
                "orientation": "h",
                "y": list(own),
                "x": [each.score for each in own.values()],
                "error_x": {} if is_rough else _errors([(each.score, each.interval) for each in own.values()]),
            }
        )
    down = {"title": {"text": "Partner"}, "type": "category", "autorange": "reversed", "categoryarray": partners}
    layout = {"xaxis": SCORE_AXIS, "yaxis": down, "scattermode": "group", "scattergap": 0.5}
    figure = {"data": [line for line in lines if line["x"]], "layout": layout}
    bars = "Some rest on so few instances that no intervals are drawn." if is_rough else "Bars are 95% intervals."
    return Plot(
        title="Profile across partners",
        caption=f"The score with each partner. {bars}",
        figures={"": figure} if len(board.partners) > 1 and figure["data"] else {},
    )


def cross_play(board: Board) -> Plot:
    names = [player.name for player in board.players]
    matrix = {"type": "heatmap", "x": names, "y": names, "z": pair_scores(board), "zmin": 0, "zmax": 1}
    axis = {"type": "category", "showgrid": False}
    layout = {"xaxis": axis | {"title": {"text": "Partner"}}, "yaxis": axis | {"autorange": "reversed"}}
    figure = {
        "data": [matrix | {"texttemplate": "%{z:.2f}", "colorbar": {"title": {"text": "Score"}}}],
        "layout": layout,
    }
    caption = "Each pair's score, over both orders of seats. On the diagonal, a player is with a copy of itself."
    return Plot(title="Cross-play", caption=caption, figures={"": figure})


def gaps(board: Board) -> Plot:
    points = [(each.name, each.gap or 0, each.gap_interval) for each in board.players if each.gap_interval]
    axis = {"title": {"text": "Score with itself, less that with the others"}, "zerolinecolor": "#000"}
    caption = "A private code between copies of a player shows as a gap above 0."
    return Plot(
        title="Gap", caption=caption, figures=_one_each(points, "gap", {"xaxis": axis | {"rangemode": "tozero"}})
    )


def against_cost(table: Board | Overall, boards: Sequence[Board]) -> Plot:
    """Each model's score against what an episode of it takes. `boards` are those that the table is made of."""
    figures = {}
    lines, key = _reference_lines(table, "y")
    for measure, unit in MEASURES.items():
        points = []
        for player in table.players:
            own = [_an_episode(each, measure) for board in boards for each in board.players if each.name == player.name]
            if player.score is not None and player.interval and all(own):  # a logarithmic axis has no zero
                point = {"x": [fmean(own)], "y": [player.score], "error_y": _errors([(player.score, player.interval)])}
                points.append({"name": player.name, "mode": "markers", "marker": {"size": 11}, **point})
        if points:
            across = {"title": {"text": f"{unit} for an episode (logarithmic)"}} | _logarithmic(points)
            drawn = {point["name"] for point in points}
            others = [each.name for each in table.players if each.kind == "model" and each.name not in drawn]
            title = f"Not drawn, for want of a score or of a cost above zero: {', '.join(others)}." if others else ""
            layout = {"xaxis": across, "yaxis": SCORE_AXIS, "title": title, **lines}
            figures[measure] = {"data": points, "layout": layout}
    caption = f"Higher and further left is better. Bars are 95% intervals.{key}"
    return Plot(title="Score against cost", caption=caption, figures=figures)


def _logarithmic(points: Sequence[Figure]) -> Figure:
    """An axis over whole powers of ten, with few enough labels for a phone."""
    powers = [math.log10(point["x"][0]) for point in points]
    low, high = math.floor(min(powers) - 0.05), math.ceil(max(powers) + 0.05)
    steps = (1, 3) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(low, high + 1) for step in steps]
    return {"type": "log", "range": [low, high], "tickvals": ticks, "tickformat": ",~r"}


def _an_episode(player: Standing, measure: str) -> float:
    """0 if it is free, or not known."""
    total = player.cost if measure == "in dollars" else (player.input_tokens or 0) + (player.output_tokens or 0)
    return total / player.episodes if total else 0


def _errors(points: Sequence[tuple[float, Interval]]) -> Mapping[str, Any]:
    return {
        "array": [high - score for score, (_, high) in points],
        "arrayminus": [score - low for score, (low, _) in points],
        "thickness": 1.2,
        "width": 0,
    }


def _reference_lines(table: Board | Overall, axis: str) -> tuple[Figure, str]:
    """Lines across the plot at the floor, the baseline and the best reference; and their key, for its caption."""
    other = "y" if axis == "x" else "x"
    baseline = next((each.score for each in table.references if each.name == BASELINE), None)
    lines = [
        ("dot", "Dotted line: random play", table.floor),
        ("dash", "Dashed line: the baseline bot, which does not adapt", baseline),
        ("solid", "Solid line: the best reference bot", table.best_reference),
    ]
    shapes, key = [], []
    for dash, meaning, score in lines:
        if score is not None and not (dash == "solid" and score == baseline):
            ends = {f"{axis}0": score, f"{axis}1": score, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
            shapes.append({"type": "line", "line": {"dash": dash, "width": 1, "color": "#000"}, **ends})
            key.append(f" {meaning} ({score:.2f}).")
    return {"shapes": shapes}, "".join(key)


def write_figures(page: str, out: Path, format: FigureFormat, players: Sequence[str], only: str) -> Iterator[Path]:
    """Write each figure of a report whose heading has all the words of `only`.

    `players` choose the lines; by default, those that the page starts with."""
    require_extra("figures", "playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = _launch(playwright)
        tab = browser.new_page()
        tab.set_content(page)
        out.mkdir(parents=True, exist_ok=True)
        figures = tab.evaluate("figures.map((each) => [`${each.subject}: ${each.title}`, each.slices.length])")
        words = re.findall(r"\w+", only.lower())
        wanted = [
            (number, *each) for number, each in enumerate(figures) if all(word in each[0].lower() for word in words)
        ]
        if words and not wanted:
            raise UsageError(f"no figure has the words {only!r}; these are: {'; '.join(title for title, _ in figures)}")
        for number, title, slices in wanted:
            if slices > MOST_SLICES:
                log.info("%s: writing the first %d of %d figures; the page can save any", title, MOST_SLICES, slices)
            for place in range(min(slices, MOST_SLICES)):
                image = tab.evaluate(
                    "([number, ...choice]) => figures[number].image(...choice)",
                    [number, "png" if format == "png" else "svg", place, list(players) or None],
                )
                header, _, content = image["url"].partition(",")
                data = base64.b64decode(content) if header.endswith("base64") else unquote(content).encode()
                path = out / f"{image['name']}.{format}"
                path.write_bytes(_as_pdf(browser, data, image["width"], image["height"]) if format == "pdf" else data)
                yield path


def _launch(playwright: "Playwright") -> "Browser":
    from playwright.sync_api import Error

    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    try:
        # Without a GPU, the flag is what lets it draw in three dimensions.
        return playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])
    except Error as error:
        raise UsageError(
            "figures are drawn by Chromium or Chrome, which did not start. Put it on PATH, name it in $CHROMIUM, or "
            f"run: playwright install chromium ({error.message.splitlines()[0]})"
        ) from None


def _as_pdf(browser: "Browser", svg: bytes, width: int, height: int) -> bytes:
    with browser.new_page() as sheet:
        sheet.set_content(f"<style>body {{ margin: 0 }} svg {{ display: block }}</style>{svg.decode()}")
        return sheet.pdf(width=f"{width}px", height=f"{height + 1}px")
