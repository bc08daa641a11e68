"""Writing the report's figures to files. A browser draws them, so they are the very ones that the page saves."""

import base64
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

from ..errors import UsageError, log, require_extra

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

FigureFormat = Literal["svg", "png", "pdf"]
MOST_SLICES = 12
"""A plot with more figures has one for each episode, and only its first are written."""
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")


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
                data = _decoded(image["url"])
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


def _decoded(data_url: str) -> bytes:
    header, _, content = data_url.partition(",")
    return base64.b64decode(content) if header.endswith("base64") else unquote(content).encode()


def _as_pdf(browser: "Browser", svg: bytes, width: int, height: int) -> bytes:
    with browser.new_page() as sheet:
        sheet.set_content(f"<style>body {{ margin: 0 }} svg {{ display: block }}</style>{svg.decode()}")
        return sheet.pdf(width=f"{width}px", height=f"{height + 1}px")
