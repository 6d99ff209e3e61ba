"""A tab of Chromium or of Firefox, and a person who works it with a mouse or with the keyboard alone."""

import json
import time
from contextlib import contextmanager, suppress
from urllib.error import HTTPError

from tests.report.conftest import QUIET_FLAGS
from tests.support.outside import ask, free_port, installed, running

_WEBDRIVER_KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008"}
_FIREFOX_SCHEMES = {"dark": 0, "light": 1}


class Tab:
    """What is done in the same way in both browsers. An element is the first for `selector` that has `text`."""

    def wait_for(self, selector, text=""):
        give_up_at = time.monotonic() + 40
        while time.monotonic() < give_up_at:
            with suppress(self.left_the_page):
                if self.evaluate(f"document.readyState === 'complete' && !!{find(selector, text)}"):
                    return
            time.sleep(0.05)
        raise AssertionError(f"no {selector} has '{text}' in: {self.read('body')[:2000]}")

    def read(self, selector):
        return self.evaluate(f"{find(selector)}.innerText")

    def list_faults(self):
        """What axe-core finds serious or critical, and whether the page is wider than its window."""
        axe = installed("review-page/node_modules/axe-core/axe.min.js").read_text()
        found = self.evaluate(f"(() => {{ {axe}; return axe.run({{resultTypes: ['violations']}}) }})()")["violations"]
        faults = [(each["id"], each["nodes"][0]) for each in found if each["impact"] in ("serious", "critical")]
        is_too_wide = self.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
        return [*faults, "it scrolls sideways"] if is_too_wide else faults


def find(selector, text=""):
    return f"[...document.querySelectorAll({json.dumps(selector)})].find((it) => it.textContent.includes({text!r}))"


class ChromiumTab(Tab):
    """`page` is Playwright's. It gathers its `requests`, and the `errors` of scripts and of the content policy."""

    def __init__(self, page):
        from playwright.sync_api import Error

        self.page, self.left_the_page, self.requests, self.errors = page, Error, [], []
        self.goto, self.evaluate, self.press, self.type = (
            page.goto,
            page.evaluate,
            page.keyboard.press,
            page.keyboard.type,
        )
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: "Security" in line.text and self.errors.append(line.text))

    def click(self, selector, text):
        self.page.locator(selector, has_text=text).first.click()


class FirefoxTab(Tab):
    """Through WebDriver, since Playwright drives only its own build of Firefox."""

    left_the_page = HTTPError

    def __init__(self, session_url):
        self._url = session_url

    def send(self, command, **body):
        return ask(f"{self._url}/{command}", body)["value"]

    def goto(self, url):
        self.send("url", url=url)

    def evaluate(self, expression):
        return self.send("execute/sync", script=f"return {expression}", args=[])

    def click(self, selector, text):
        [element] = self.evaluate(find(selector, text)).values()
        self.send(f"element/{element}/click")

    def press(self, chord):
        keys = [_WEBDRIVER_KEYS[name] for name in chord.split("+")]
        self._strike([*(("keyDown", key) for key in keys), *(("keyUp", key) for key in reversed(keys))])

    def type(self, text):
        self._strike([(stroke, key) for key in text for stroke in ("keyDown", "keyUp")])

    def _strike(self, strokes):
        actions = [{"type": stroke, "value": key} for stroke, key in strokes]
        self.send("actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])


@contextmanager
def open_chromium(playwright, width=1280, scheme="light"):
    with playwright.chromium.launch(executable_path=installed("chromium/chromium"), args=QUIET_FLAGS) as browser:
        yield ChromiumTab(browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme))


@contextmanager
def open_firefox(log, width, scheme):
    from websockets.sync.client import connect

    port = free_port()
    url = f"http://127.0.0.1:{port}"
    options = {
        "binary": str(installed("review-page/firefox").resolve()),
        "args": ["-headless"],
        "env": {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        "prefs": {"layout.css.prefers-color-scheme.content-override": _FIREFOX_SCHEMES[scheme]},
    }
    with running(
        [installed("geckodriver/bin/geckodriver"), "--port", str(port), "--websocket-port", str(free_port())],
        log,
        f"{url}/status",
    ):
        wanted = {"moz:firefoxOptions": options, "webSocketUrl": True}
        started = ask(f"{url}/session", {"capabilities": {"alwaysMatch": wanted}})["value"]
        session_url = f"{url}/session/{started['sessionId']}"
        try:
            # A window cannot be as narrow as a phone, and only WebDriver BiDi can size the page within it.
            with connect(started["capabilities"]["webSocketUrl"], proxy=None) as bidi:
                size = {"context": ask(f"{session_url}/window")["value"], "viewport": {"width": width, "height": 800}}
                bidi.send(json.dumps({"id": 1, "method": "browsingContext.setViewport", "params": size}))
                bidi.recv(30)
            yield FirefoxTab(session_url)
        finally:
            ask(session_url, method="DELETE")


class Mouse:
    def __init__(self, tab):
        self.tab = tab

    def press(self, selector, text=""):
        self.point_at(selector, text)

    def type(self, selector, typed):
        self.point_at(selector, "")
        self.tab.type(typed)

    def point_at(self, selector, text):
        self.tab.wait_for(selector, text)
        self.tab.click(selector, text)


class Keyboard(Mouse):
    def press(self, selector, text=""):
        self.point_at(selector, text)
        self.tab.press("Enter")

    def point_at(self, selector, text):
        self.tab.wait_for(selector, text)
        for _ in range(30):
            position = self.tab.evaluate(f"{find(selector, text)}.compareDocumentPosition(document.activeElement)")
            if not position:
                return
            is_focus_further_down = position & 4
            self.tab.press("Shift+Tab" if is_focus_further_down else "Tab")
        raise AssertionError(f"{selector} is more than 30 keys away")
