"""Chromium, and a report opened in it."""

import pytest

from tests.support.outside import installed

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed("chromium/chromium"), args=QUIET_FLAGS)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report. The page gathers its `requests` and its console's `errors`."""
    context = browser.new_context(offline=True)

    def open_page(made, fragment="", width=1280):
        file, page = tmp_path / "report.html", context.new_page()
        file.write_text(made.html, "utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("console", lambda message: page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.goto(file.as_uri() + fragment)
        return page

    yield open_page
    context.close()
