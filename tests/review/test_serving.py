"""Applying approved runs in the background, and the commands that serve the page."""

import asyncio
import os
import re
import subprocess
import sys
import time

import pytest
from aiohttp import web
from mcp import Client

from tests.mcp.support import call, confirmation, envelope, eventually, stdio
from tests.plans.inventory import RETIRE
from tests.review.support import ADA, serving, serving_at_terminal, visiting, write_settings
from toolcut import Decision
from toolcut.store.decisions import Decider

TOOLCUT = [sys.executable, "-m", "toolcut"]


async def stage_and_approve(tools, name="run_script", arguments=None, context=ADA):
    """As `toolcut approve` does, with no server about."""
    key = (await tools.call(name, arguments or {"code": RETIRE}, context=context)).staged.key
    await tools.reviews.decide((await tools.reviews.get(key)).run, Decision(True), Decider("dee", "test"))
    return {"idempotency_key": key}


async def test_over_stdio_the_page_opens_when_a_run_needs_it(api, inventory, tmp_path):
    async with Client(stdio(write_settings(tmp_path, api.url))) as client:
        staged = envelope(await client.call_tool("run_script", {"code": RETIRE}))
        url = staged["confirmation"]["review_url"]
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/review/runs/\w+", url)
        async with visiting(url, "dee") as dee:
            await (await dee.approve(url)).wait_for("Applied")
        assert envelope(await client.call_tool("confirm_call", confirmation(staged)))["status"] == "ok"
    assert inventory.list_values("status") == ["retired"] * 3


async def test_a_new_server_takes_up_what_was_approved_before_and_after_its_start(start, inventory):
    earlier = start()
    await stage_and_approve(earlier)
    async with start().reviews.serving():
        await eventually(lambda: len(inventory.effects) == 3)
    async with start().reviews.serving():
        await asyncio.sleep(1.5)
        await stage_and_approve(earlier, "create_host", {"name": "later"})
        await eventually(lambda: len(inventory.effects) == 4)


async def test_a_server_with_nothing_to_apply_does_not_open_its_store(start):
    await start().call("run_script", {"code": RETIRE})
    tools = start()
    async with tools.reviews.serving():
        await asyncio.sleep(1.3)
    assert not tools.store.may_have_runs


async def test_a_server_that_stops_leaves_the_rest_to_the_next(start, inventory):
    inventory.grow(12)
    inventory.after = lambda _: asyncio.sleep(0.1)
    first = start()
    key = await stage_and_approve(first)
    async with first, first.reviews.serving():
        await eventually(lambda: len(inventory.effects) >= 2)
    assert len(inventory.effects) < 12
    second = start()
    async with second.reviews.serving():
        await eventually(lambda: len(inventory.effects) == 12)
        assert (await second.call("confirm_call", key, context=ADA)).metadata["writes"] == {"update_host": 12}
    assert len(inventory.effects) == 12


async def test_a_run_outlasts_the_time_of_one_call_and_an_outage(serve, inventory):
    inventory.grow(8)
    inventory.after = lambda _: asyncio.sleep(0.25)
    outage = []

    def refuse_for_a_while(request):
        if len(inventory.effects) == 6 and not outage:
            outage.append(time.monotonic() + 1)
        return web.json_response({}, status=503) if outage and time.monotonic() < outage[0] else None

    inventory.before = refuse_for_a_while
    async with serve(limits={"script_seconds": 1, "attempts": 1}) as site:
        dee = await (await site.sign_in("dee")).approve(await site.stage(RETIRE))
        await dee.wait_for("Applied")
    assert len(inventory.effects) == 8


@pytest.mark.parametrize("job", [("run_script", {"code": RETIRE}), ("create_host", {"name": "x"})])
async def test_a_credential_from_a_header_waits_for_the_callers_next_call(serve, api, monkeypatch, job):
    monkeypatch.setenv("SERVERS_KEY", "the-servers-own")
    auth = {"key": {"type": "header", "name": "X-Key", "env": "SERVERS_KEY"}}
    async with serve(auth=auth, server={"credentials": {"key": {"header": "X-Own-Key"}}}) as site:
        agent, own = site.visit().http, {"X-Own-Key": "the-callers-own"}
        staged = await call(agent, *job, headers=own)
        dee = await (await site.sign_in("dee")).approve(staged["confirmation"]["review_url"])
        await asyncio.sleep(0.5)
        assert "that caller's next call" in dee.text("#standing") and api.writes == []
        assert (await call(agent, "confirm_call", confirmation(staged), headers=own))["status"] == "ok"
    assert {seen.headers["X-Key"] for seen in api.writes} == {"the-callers-own"}


async def test_another_toolset_on_the_store_leaves_a_run_alone(start, inventory):
    own = start(scopes={"makers": ["create_host"]})
    keys = [
        await stage_and_approve(own, "update_host", {"id": "h1", "note": "x"}),
        await stage_and_approve(own.scoped("makers"), "create_host", {"name": "x"}),
    ]
    async with start(levels={"updateHost": 4}).reviews.serving():
        await asyncio.sleep(1.6)
    assert [(await own.reviews.get(*key.values())).run.state for key in keys] == ["approved"] * 2
    async with serving(own):
        await eventually(lambda: len(inventory.effects) == 2)


@pytest.mark.parametrize("has_source", [True, False])
async def test_toolcut_review_signs_one_browser_in(api, load, inventory, tmp_path, has_source):
    source = write_settings(tmp_path, api.url)
    tools = load(source)
    key = (await tools.call("run_script", {"code": RETIRE})).staged.key
    with serving_at_terminal(*TOOLCUT, "review", *([source] if has_source else ())) as link:
        root = link.partition("/enter")[0]
        async with visiting(root) as person, visiting(root) as latecomer:
            assert "3 x update_host" in (await person.open(link)).text(".entries")
            assert "has been used" in (await latecomer.open(link)).text()
            await person.approve(f"runs/{key}")
            await person.wait_for("Applied" if has_source else "Approved")
    assert (await tools.call("confirm_call", {"idempotency_key": key})).status == "ok"
    assert len(inventory.effects) == 3


async def test_without_a_terminal_the_link_goes_only_to_the_browser(tmp_path):
    refused = subprocess.run([*TOOLCUT, "review", "--no-browser"], capture_output=True, text=True)
    assert refused.returncode == 2 and "only at a terminal" in refused.stderr

    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": os.environ | {"BROWSER": str(browser)}}
    with subprocess.Popen([*TOOLCUT, "review"], text=True, **options) as process:
        try:
            await eventually(lambda: opened.exists() and opened.read_text())
        finally:
            process.terminate()
        assert "code=" in opened.read_text() and "code=" not in process.stdout.read()


async def test_the_demo_opens_on_a_plan_with_an_odd_step():
    with serving_at_terminal(*TOOLCUT, "demo", "--review") as link:
        async with visiting(link.partition("/enter")[0]) as person:
            assert "the payment is disputed" in (await person.open(link)).text("#odd")
            await person.press("toggle-odd")
            await (await person.press("approve")).wait_for("Applied")
            assert person.text(".figure") == "39 of 39 steps done"
