"""The page of a real `toolcut serve --http` in Chromium and Firefox, with a real OIDC provider."""

import asyncio
import time
from contextlib import closing
from urllib.parse import urlsplit

import httpx2
import pytest
from aiohttp import web

from tests.mcp.support import SERVE, confirmation, message, routing_headers
from tests.plans.inventory import RETIRE
from tests.review.browsers import Browser, Keyboard, Mouse, list_faults, wait_for_text
from tests.review.support import TOKENS, write_settings
from tests.servers.oidc_provider import running_provider
from tests.support.outside import free_port, running

pytestmark = pytest.mark.real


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
    """Calls a tool of a server on which an update needs two people."""
    approvals = {"oidc": provider, "rules": [{"tools": ["update_host"], "when": "args.status", "people": 2}]}
    command = [*SERVE, write_settings(tmp_path, api.url, approvals, limits={"cancel_window": 0}), "--http", address]

    def call(name, **arguments):
        params = {"name": name, "arguments": arguments}
        headers = routing_headers("tools/call", params)
        reply = httpx2.post(f"http://{address}/mcp", json=message("tools/call", params), headers=headers, timeout=60)
        return reply.json()["result"]["structuredContent"]

    with running(command, tmp_path / "serve.log", f"http://{address}/health"):
        yield call


@pytest.fixture
def chromium(playwright):
    with closing(Browser(playwright, "chromium")) as browser:
        yield browser


def sign_in_by_token(person, name):
    person.type("[name=token]", TOKENS[name])
    person.press("main form button")
    wait_for_text(person.page, ".who", name)


def sign_in_at_provider(person, login):
    person.press("a[href^=provider]")
    person.type("[name=login]", login)
    person.type("[name=password]", "any")
    person.press("button:has-text('Sign-in')")
    person.press("button:has-text('Continue')")


def open_as_dee(browser, staged):
    page = browser.open()
    page.goto(staged["confirmation"]["review_url"])
    sign_in_by_token(Mouse(page), "dee")
    page.wait_for_load_state()
    return page


@pytest.mark.parametrize("name", ["chromium", "firefox"])
@pytest.mark.parametrize(("hands", "width", "scheme"), [(Mouse, 1280, "light"), (Keyboard, 375, "dark")])
def test_two_people_approve_all_but_the_odd_step(playwright, agent, inventory, name, hands, width, scheme):
    inventory.grow(200)
    inventory.hosts["h118"]["env"] = "prod"
    staged = agent("run_script", code=RETIRE)
    url, faults = staged["confirmation"]["review_url"], []
    with closing(Browser(playwright, name, scheme)) as browser:
        dee, oli = hands(browser.open(width)), hands(browser.open(width))
        dee.page.goto(url)
        assert dee.page.evaluate(f"matchMedia('(prefers-color-scheme: {scheme})').matches")
        faults += list_faults(dee.page)
        sign_in_by_token(dee, "dee")
        dee.page.wait_for_load_state()
        assert 'node-118 (step 118) has env "prod"' in dee.page.inner_text("#odd")
        dee.press(".menu summary:has-text('env')")
        faults += list_faults(dee.page)
        dee.press(".menu button:has-text('prod')")
        wait_for_text(dee.page, "#matches", "1 of 200")
        dee.press("#toggle-118")
        wait_for_text(dee.page, "#approve", "199 steps")
        assert dee.page.evaluate("document.activeElement.id") == "toggle-118"
        dee.type("#reason", "That one is production.")
        dee.press("#approve")
        wait_for_text(dee.page, "#standing", "approved so far by dee")
        assert inventory.effects == []

        oli.page.goto(url.partition("/runs")[0])
        sign_in_at_provider(oli, "oli")
        wait_for_text(oli.page, ".who", "oli@example.com")
        faults += list_faults(oli.page)
        oli.press(".entries a")
        wait_for_text(oli.page, ".people", "dee approved without step 118")
        oli.page.wait_for_load_state()
        oli.press("#approve")
        for person in (oli, dee):
            wait_for_text(person.page, "#state", "Applied")
        assert oli.page.inner_text(".figure") == "199 of 199 steps done"
        faults += list_faults(oli.page)
        oli.press("nav a[href$=history]")
        wait_for_text(oli.page, ".entries", "approved by dee, oli@example.com")
        faults += list_faults(oli.page)
    assert (faults, dee.page.errors) == ([], [])
    assert {urlsplit(each).netloc for each in dee.page.requests} == {urlsplit(url).netloc}
    assert [key for key, host in inventory.hosts.items() if host["status"] == "active"] == ["h118"]
    assert len(inventory.effects) == 199
    assert agent("confirm_call", **confirmation(staged))["metadata"]["left_out"][0]["step"] == 118


def test_the_provider_admits_only_the_group_and_only_in_the_browser_that_began(chromium, agent, address):
    root = f"http://{address}/review"
    for login, refusal in (("outsider", "is not an approver"), ("unverified", "has not verified")):
        page = chromium.open()
        page.goto(root)
        sign_in_at_provider(Mouse(page), login)
        wait_for_text(page, "[role=alert]", refusal)

    [callback] = [url for url in page.requests if url.startswith(f"{root}/callback")]
    page.goto(callback)
    wait_for_text(page, "[role=alert]", "at the provider failed")
    other = chromium.open()
    other.goto(f"{root}/provider")
    other.goto(callback)
    wait_for_text(other, "[role=alert]", "not begun in this browser")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_diff_a_deletion_and_a_refusal_are_accessible_and_stay_text(playwright, agent, inventory, scheme):
    text = "</title></script><img src=x onerror='window.ran=1'><script>window.ran=1</script>"
    inventory.hosts["h1"] |= {"name": text, "note": f"first\nthe old {text}\nlast"}
    note = f"first\nthe new {text}\nlast"
    staged = agent("run_script", code=f"await update_host(id='h1', note={note!r})\nawait delete_host(id='h2')")
    with closing(Browser(playwright, "chromium", scheme)) as browser:
        page = open_as_dee(browser, staged)
        page.click("#step-1 summary")
        page.fill("#key-detail", "h1")
        page.click("#approve")
        wait_for_text(page, "#refusal", "not the key detail")
        assert page.inner_text("#step-1 .record b") == text and page.is_visible("#step-1 .values")
        assert list_faults(page) == []
        page.set_viewport_size({"width": 375, "height": 800})
        assert list_faults(page) == []
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran=1'}))")
        assert (page.evaluate("window.ran"), page.locator("main img").count()) == (None, 0)


def test_an_approval_carries_what_was_left_out_just_before_or_does_not_go(chromium, agent, inventory):
    page = open_as_dee(chromium, agent("run_script", code=RETIRE.replace("status=", "note=")))
    press_both = "for (const id of ['toggle-2', 'approve']) document.getElementById(id).click()"
    page.route("**/runs/*", lambda route: route.abort(), times=1)
    page.evaluate(press_both)
    wait_for_text(page, "#refusal", "did not go through")
    time.sleep(0.5)
    page.press("#reason", "Enter")
    page.locator("#refusal p").wait_for(state="detached")
    assert page.inner_text("#state") == "Waiting for approval"
    page.evaluate(press_both)
    wait_for_text(page, "#state", "Applied")
    assert inventory.list_values("note") == ["retired", "", "retired"]


def test_progress_moves_by_itself_and_can_be_cancelled(chromium, agent, inventory):
    inventory.grow(60)
    inventory.after = lambda _: asyncio.sleep(0.3)
    page = open_as_dee(chromium, agent("run_script", code=RETIRE.replace("status=", "note=")))
    page.click("#approve")
    wait_for_text(page, "#step-2 .end", "Done")
    page.locator("#query").press_sequentially("node-1", delay=250)
    wait_for_text(page, "#matches", "11 of 60")
    assert (page.input_value("#query"), page.evaluate("document.activeElement.id")) == ("node-1", "query")
    page.click("#cancel")
    wait_for_text(page, "#state", "Cancelled")
    time.sleep(1)
    wait_for_text(page, ".figure", f"{len(inventory.effects)} of 60")
    assert len(inventory.effects) < 60


def test_another_site_can_neither_frame_the_page_nor_send_its_form(chromium, agent, other_api):
    staged = agent("create_host", name="x")
    page, url = open_as_dee(chromium, staged), staged["confirmation"]["review_url"]
    inputs = page.eval_on_selector_all("#run input", "(inputs) => inputs.map((each) => each.outerHTML).join('')")
    html = f'<iframe src="{url}"></iframe><form method=post action="{url}">{inputs}<button name=do value=approve>'
    other_api.answer(lambda _: web.Response(text=html, content_type="text/html"))
    page.goto(other_api.url)
    assert page.frames[1].locator("#run").count() == 0
    page.click("button")
    wait_for_text(page, "body", "did not come from the review page")
    assert agent("confirm_call", **confirmation(staged))["error"]["code"] == "APPROVAL_REQUIRED"
