"""Opening a report in the browser."""

from contextlib import contextmanager
from pathlib import Path


@contextmanager
def opened(browser, html, width=1280, **options):
    Path("report.html").write_text(html, "utf-8")
    with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(Path("report.html").resolve().as_uri())
        yield page
        assert (set(requests), errors) == ({page.url}, [])
        assert page.evaluate("window.hacked") is None
