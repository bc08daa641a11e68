import os
import shutil
from contextlib import ExitStack

import pytest

from studies import Served, nginx

WIDTH, HEIGHT = 390, 700


@pytest.fixture
def serve():
    started = []
    yield lambda *arguments, **options: started.append(Served(arguments, **options)) or started[-1]
    for each in started:
        each.stop()


@pytest.fixture
def proxy():
    if not (shutil.which("nginx") or os.environ.get("CI")):
        pytest.skip("needs nginx")
    with ExitStack() as proxies:
        yield lambda site: proxies.enter_context(nginx(site.url))


@pytest.fixture
def visit(browser):
    """Opens a study on a phone of its own, or in another tab of `beside`'s, and starts."""
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    pages, errors = [], []
    with ExitStack() as contexts:

        def open_page(site, query="", start=True, beside=None, script=None, **options):
            phone = {"viewport": {"width": WIDTH, "height": HEIGHT}, **options}
            page = (beside.context if beside else contexts.enter_context(browser.new_context(**phone))).new_page()
            pages.append(page)
            page.on("pageerror", lambda error: errors.append(error))
            if script:
                page.add_init_script(script)
            page.goto(getattr(site, "url", site) + query)
            if start:
                page.get_by_role("button", name="Start").click()
                expect(page.locator("#name")).to_contain_text("You are")
            return page

        yield open_page
        assert not errors
        for page in (page for page in pages if not page.is_closed()):
            assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [
                None,
                page.viewport_size["width"],
            ]
