"""Browsers, and a person who works the page with a mouse or with the keyboard alone."""

from tests.report.conftest import QUIET_FLAGS
from tests.support.outside import installed

PATIENCE = 30_000
# Firefox has no command to emulate these.
_NO_EMULATION = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
_FIREFOX_SCHEMES = {"dark": 0, "light": 1}


class Browser:
    def __init__(self, playwright, name, scheme="light"):
        if name == "firefox":
            preferences = {"layout.css.prefers-color-scheme.content-override": _FIREFOX_SCHEMES[scheme]}
            self._options = _NO_EMULATION
            self._browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=installed("review-page/firefox"), firefox_user_prefs=preferences
            )
        else:
            self._options = {"color_scheme": scheme}
            self._browser = playwright.chromium.launch(executable_path=installed("chromium/chromium"), args=QUIET_FLAGS)

    def open(self, width=1280):
        """A page with cookies of its own. It gathers its `requests`, and its scripts' `errors`."""
        page = self._browser.new_context(viewport={"width": width, "height": 800}, **self._options).new_page()
        page.set_default_timeout(PATIENCE)
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: "Security" in line.text and page.errors.append(line.text))
        return page

    def close(self):
        self._browser.close()


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, selector):
        self.page.click(selector)

    def type(self, selector, text):
        self.page.fill(selector, text)


class Keyboard(Mouse):
    def press(self, selector):
        self._tab_to(selector)
        self.page.keyboard.press("Enter")

    def type(self, selector, text):
        self._tab_to(selector)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def _tab_to(self, selector):
        target = self.page.locator(selector).first
        target.wait_for()
        find_key = """(target) => target === document.activeElement ? "" :
            target.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING ? "Shift+Tab" : "Tab"
        """
        for _ in range(30):
            if not (key := target.evaluate(find_key)):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{selector} is more than 30 keys away")


def wait_for_text(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()


def list_faults(frame):
    """What axe-core finds serious or critical, and whether the page is wider than its window."""
    frame.evaluate(installed("review-page/node_modules/axe-core/axe.min.js").read_text() + "; 0")
    found = frame.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
    faults = [
        f"{each['id']}: {each['nodes'][0]['html'][:200]} {each['nodes'][0]['failureSummary']}"
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
    is_too_wide = frame.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
    return [*faults, "it scrolls sideways"] if is_too_wide else faults
