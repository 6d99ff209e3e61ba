"""The page of a real `toolcut serve --http` in Chromium and Firefox, with a real OIDC provider."""

import asyncio
import time
from functools import partial
from urllib.parse import urlsplit

import httpx2
import pytest
from aiohttp import web

from tests.mcp.support import SERVE, confirmation, message, routing_headers
from tests.plans.inventory import RETIRE
from tests.review.browsers import Keyboard, Mouse, open_chromium, open_firefox
from tests.review.support import TOKENS, write_settings
from tests.servers.oidc_provider import running_provider
from tests.support.outside import free_port, running

pytestmark = pytest.mark.real

NOTE_ALL = RETIRE.replace("status=", "note=")


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def address():
    return f"127.0.0.1:{free_port()}"


@pytest.fixture(scope="module")
def provider(address, tmp_path_factory):
    with running_provider(f"http://{address}/review/callback", tmp_path_factory.mktemp("oidc") / "log") as settings:
        yield settings


@pytest.fixture
def agent(api, inventory, address, provider, tmp_path):
    """Calls a tool of a server on which a change of status needs two people."""
    approvals = {"oidc": provider, "rules": [{"tools": ["update_host"], "when": "args.status", "people": 2}]}
    command = [*SERVE, write_settings(tmp_path, api.url, approvals, limits={"cancel_window": 0}), "--http", address]

    def call(name, /, **arguments):
        params = {"name": name, "arguments": arguments}
        headers = routing_headers("tools/call", params)
        reply = httpx2.post(f"http://{address}/mcp", json=message("tools/call", params), headers=headers, timeout=60)
        return reply.json()["result"]["structuredContent"]

    with running(command, tmp_path / "serve.log", f"http://{address}/health"):
        yield call


@pytest.fixture
def tab(playwright):
    with open_chromium(playwright) as opened:
        yield opened


def sign_in_by_token(person, name):
    person.type("[name=token]", TOKENS[name])
    person.press("main form button")
    person.tab.wait_for(".who", name)


def sign_in_at_provider(person, login):
    person.press("a[href^=provider]")
    person.type("[name=login]", login)
    person.type("[name=password]", "any")
    person.press("button", "Sign-in")
    person.press("button", "Continue")


def open_as_dee(tab, staged):
    tab.goto(staged["confirmation"]["review_url"])
    sign_in_by_token(Mouse(tab), "dee")
    return tab.page


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
@pytest.mark.parametrize(("hands", "width", "scheme"), [(Mouse, 1280, "light"), (Keyboard, 375, "dark")])
def test_two_people_approve_all_but_the_odd_step(playwright, tmp_path, agent, inventory, browser, hands, width, scheme):
    inventory.grow(200)
    inventory.hosts["h118"]["env"] = "prod"
    staged = agent("run_script", code=RETIRE)
    url, faults = staged["confirmation"]["review_url"], []
    open_tab = partial(open_chromium, playwright) if browser == "chromium" else partial(open_firefox, tmp_path / "log")
    with open_tab(width, scheme) as tab:
        person = hands(tab)
        tab.goto(url)
        assert tab.evaluate(f"[innerWidth, matchMedia('(prefers-color-scheme: {scheme})').matches]") == [width, True]
        faults += tab.list_faults()
        sign_in_by_token(person, "dee")
        assert 'node-118 (step 118) has env "prod"' in tab.read("#odd")
        assert tab.evaluate("document.querySelector('td.record').offsetWidth") > 150
        person.press(".menu summary", "env")
        faults += tab.list_faults()
        person.press(".menu button", "prod")
        tab.wait_for("#matches", "1 of 200")
        person.press("#toggle-118")
        tab.wait_for("#approve", "199 steps")
        assert tab.evaluate("document.activeElement.id") == "toggle-118"
        person.type("#reason", "That one is production.")
        person.press("#approve")
        tab.wait_for("#standing", "approved so far by dee")
        assert inventory.effects == []
        person.press("button", "Sign out")

        sign_in_at_provider(person, "oli")
        tab.wait_for(".who", "oli@example.com")
        faults += tab.list_faults()
        person.press(".entries a")
        tab.wait_for(".people", "That one is production.")
        person.press("#approve")
        tab.wait_for("#state", "Applied")
        assert tab.read(".figure") == "199 of 199 steps done"
        faults += tab.list_faults()
        person.press("nav a", "History")
        tab.wait_for(".entries", "approved by dee, oli@example.com")
        faults += tab.list_faults()
    assert faults == []
    assert [key for key, host in inventory.hosts.items() if host["status"] == "active"] == ["h118"]
    assert len(inventory.effects) == 199
    assert agent("confirm_call", **confirmation(staged))["metadata"]["left_out"][0]["step"] == 118


def test_a_run_is_undone_by_keyboard(playwright, agent, inventory):
    with open_chromium(playwright, 375, "dark") as tab:
        person = Keyboard(tab)
        open_as_dee(tab, agent("run_script", code=NOTE_ALL))
        person.press("#approve")
        tab.wait_for("#undo")
        inventory.hosts["h2"]["note"] = "theirs"
        person.press("#undo")
        person.press("#approve", "2 steps")
        tab.wait_for("#report", "Skipped: 1")
        faults = tab.list_faults()
        person.press("#undoes a")
        tab.wait_for("#undos", "Undo the rest")
        assert [*faults, *tab.list_faults(), *tab.errors] == []
    assert inventory.list_values("note") == ["", "theirs", ""]


def test_the_provider_admits_only_the_group_and_only_in_the_browser_that_began(tab, agent, address):
    root = f"http://{address}/review"
    for login, refusal in (("outsider", "is not an approver"), ("unverified", "has not verified")):
        tab.page.context.clear_cookies()
        tab.goto(root)
        sign_in_at_provider(Mouse(tab), login)
        tab.wait_for("[role=alert]", refusal)

    used = tab.page.url
    tab.goto(used)
    tab.wait_for("[role=alert]", "at the provider failed")
    tab.page.context.clear_cookies()
    tab.goto(f"{root}/provider")
    tab.goto(used)
    tab.wait_for("[role=alert]", "not begun in this browser")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_diff_a_deletion_and_a_refusal_are_accessible_and_stay_text(playwright, agent, inventory, address, scheme):
    text = "</title></script><img src=x onerror='window.ran=1'><script>window.ran=1</script>"
    inventory.hosts["h1"] |= {"name": text, "note": f"first\nthe old {text}\nlast"}
    note = f"first\nthe new {text}\nlast"
    staged = agent("run_script", code=f"await update_host(id='h1', note={note!r})\nawait delete_host(id='h2')")
    with open_chromium(playwright, scheme=scheme) as tab:
        page = open_as_dee(tab, staged)
        page.click("#step-1 summary")
        page.fill("#key-detail", "h1")
        page.click("#approve")
        tab.wait_for("#refusal", "not the key detail")
        assert tab.read("#step-1 .record b") == text and page.is_visible("#step-1 .values")
        assert (tab.errors, {urlsplit(url).netloc for url in tab.requests}) == ([], {address})
        assert tab.list_faults() == []
        page.set_viewport_size({"width": 375, "height": 800})
        assert tab.list_faults() == []
        tab.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran=1'}))")
        assert (tab.evaluate("window.ran"), page.locator("main img").count()) == (None, 0)


def test_an_approval_carries_what_was_left_out_just_before_or_does_not_go(tab, agent, inventory):
    page = open_as_dee(tab, agent("run_script", code=NOTE_ALL))
    press_both = "for (const id of ['toggle-2', 'approve']) document.getElementById(id).click()"
    page.route("**/runs/*", lambda route: route.abort(), times=1)
    tab.evaluate(press_both)
    tab.wait_for("#refusal", "did not go through")
    page.press("#reason", "Enter")
    tab.wait_for("#refusal:empty")
    assert tab.read("#state") == "Waiting for approval"
    tab.evaluate(press_both)
    tab.wait_for("#state", "Applied")
    assert inventory.list_values("note") == ["retired", "", "retired"]


def test_progress_moves_by_itself_and_can_be_cancelled(tab, agent, inventory):
    inventory.grow(200)
    inventory.after = lambda _: asyncio.sleep(0.3)
    page = open_as_dee(tab, agent("run_script", code=NOTE_ALL))
    page.click("#approve")
    tab.wait_for("#step-2 .end", "Done")
    page.locator("#query").press_sequentially("node-19", delay=250)
    tab.wait_for("#matches", "11 of 200")
    assert (page.input_value("#query"), tab.evaluate("document.activeElement.id")) == ("node-19", "query")
    page.click("#cancel")
    tab.wait_for("#state", "Cancelled")
    time.sleep(1)
    tab.wait_for(".figure", f"{len(inventory.effects)} of 200")
    assert len(inventory.effects) < 200


def test_another_site_can_neither_frame_the_page_nor_send_its_form(tab, agent, other_api):
    staged = agent("create_host", name="x")
    page, url = open_as_dee(tab, staged), staged["confirmation"]["review_url"]
    inputs = page.eval_on_selector_all("#run input", "(inputs) => inputs.map((each) => each.outerHTML).join('')")
    html = f'<iframe src="{url}"></iframe><form method=post action="{url}">{inputs}<button name=do value=approve>Go'
    other_api.answer(lambda _: web.Response(text=html, content_type="text/html"))
    tab.goto(other_api.url)
    assert page.frames[1].locator("#run").count() == 0
    page.click("button")
    tab.wait_for("body", "did not come from the review page")
    assert agent("confirm_call", **confirmation(staged))["error"]["code"] == "APPROVAL_REQUIRED"
