"""The review page on plans of 200 and 10,000 steps, in Chromium: `python -m benchmarks.review_page`.

Each time runs from the person's action until the browser has painted its answer. The server is a real
`toolcut serve --http`. It is started anew for each turn, so that the first opening finds nothing worked out.
After the last turn the run is applied and its undo is planned, once.
"""

import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import toolcut
from tests.mcp.support import http_process
from tests.plans.inventory import RETIRE, Inventory
from tests.review.browsers import open_chromium
from tests.review.support import APPROVERS, TOKENS, write_settings
from tests.support.api import RecordingApi
from toolcut.authoring.loopback import serving

_SIZES = 200, 10_000
_TURNS = 5
_PAINTED = """async ([selector, text]) => {
  do await new Promise(requestAnimationFrame); while (!document.querySelector(selector)?.textContent.includes(text));
  await new Promise(requestAnimationFrame);
}"""


def list_actions(page, url, size, is_last):
    """Each has a name, and a selector with the text that ends it."""

    def click(selector):
        return lambda: page.dispatch_event(selector, "click")

    def undo():
        with page.expect_navigation(timeout=0):
            page.dispatch_event("#undo", "click")

    looking = [
        ("first opening", lambda: page.goto(url), "#matches", f"{size:,} steps"),
        ("opening again", lambda: page.goto(url), "#matches", f"{size:,} steps"),
        ("filter by a value", click(".menu button:has-text('\"a\"')"), "#matches", f"{size // 3:,} of"),
        ("leave out all that match", click("#toggle-matching"), "#approve", f"{size - size // 3:,} steps"),
        ("next page", click("#next"), ".pages", "Page 2"),
        ("search, with the pause after typing", lambda: page.fill("#query", "env=prod"), "#matches", "1 of"),
    ]
    deciding = [
        ("approve, until it is applied", click("#approve"), "#state", "Applied"),
        ("opening it then", lambda: page.goto(url), "#matches", f"{size:,} steps"),
        ("undo, until its plan is shown", undo, "#approve", f"{size - size // 3:,} steps"),
    ]
    return looking + deciding if is_last else looking


def time_actions(page, actions):
    """Gives each action's name and its seconds."""
    for name, act, selector, text in actions:
        began = time.perf_counter()
        act()
        page.evaluate(_PAINTED, [selector, text])
        yield name, time.perf_counter() - began


def measure(page, folder, size):
    api, inventory, seconds = RecordingApi(), Inventory(size), defaultdict(list)
    inventory.hosts["h117"]["env"] = "prod"
    api.answer(inventory)
    with serving(api.app()) as api_url:
        source = write_settings(folder, api_url, store=f"{folder}/{size}.db")
        with toolcut.load(source) as tools:
            key = tools.call_sync("run_script", {"code": RETIRE}).staged.key
        for turn in range(1, _TURNS + 1):
            with http_process(source, folder / "serve.log") as server:
                root = server.url.replace("/mcp", "/review")
                page.goto(f"{root}/sign-in")
                page.fill("[name=token]", TOKENS["dee"])
                page.click("main button")
                page.wait_for_selector(".entries")
                actions = list_actions(page, f"{root}/runs/{key}", size, is_last=turn == _TURNS)
                for name, taken in time_actions(page, actions):
                    seconds[name].append(taken)
    return seconds


def main():
    os.environ |= {APPROVERS[name]["token_env"]: token for name, token in TOKENS.items()}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, open_chromium(playwright) as tab:
        for size in _SIZES:
            for name, turns in measure(tab.page, Path(folder), size).items():
                print(f"{size:,} steps, {name}: {median(turns):.2f} s, at worst {max(turns):.2f} s", flush=True)


if __name__ == "__main__":
    main()
