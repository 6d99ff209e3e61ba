"""Notices, through Apprise to a server on loopback."""

import asyncio
import threading

import pytest

from tests.mcp.support import eventually
from tests.plans.inventory import RETIRE
from tests.review.support import ADA
from tests.support.outside import free_port
from toolcut import ToolcutError

PAGE = "https://tools.example.com/review"


def notify(server):
    return {"url": PAGE, "notify": [server.url.replace("http", "json")]}


async def test_a_waiting_run_has_one_notice_with_its_link_and_no_values(start, other_api):
    replicas = start(notify(other_api)), start(notify(other_api))
    async with replicas[0], replicas[1]:
        key = (await replicas[0].call("run_script", {"code": RETIRE}, context=ADA)).staged.key
        await asyncio.gather(*(each.call("confirm_call", {"idempotency_key": key}, context=ADA) for each in replicas))
        await replicas[0].call("update_host", {"id": "h1", "note": "private"}, context=ADA)
    script, single = sorted((seen.json["message"] for seen in other_api.seen), reverse=True)
    assert "3 x update_host (level 3)" in script and "ada" in script and f"{PAGE}/runs/{key}" in script
    assert not any(value in script + single for value in ("retired", "node-", "private", '"h1"'))


async def test_a_run_that_is_decided_in_its_call_has_none(start, other_api):
    async with start(notify(other_api)) as tools:
        assert (await tools.call("run_script", {"code": RETIRE}, approve=lambda _: True)).status == "ok"
    assert other_api.seen == []


async def test_a_service_that_hangs_delays_nothing(start, other_api):
    may_answer = threading.Event()

    async def hang(_):
        while not may_answer.is_set():
            await asyncio.sleep(0.02)
        return {}

    other_api.answer(hang)
    hanging = {"notify": [other_api.url.replace("http", "json") + "?rto=60"]}
    async with start(hanging) as tools:
        try:
            async with asyncio.timeout(30):
                for number in range(40):  # More than the threads that a loop has.
                    await tools.call("create_host", {"name": f"n{number}"})
                await eventually(lambda: other_api.seen)
                assert (await tools.call("run_script", {"code": RETIRE}, approve=lambda _: True)).status == "ok"
        finally:
            may_answer.set()


async def test_a_service_that_is_down_is_logged_without_its_secret(start, caplog):
    async with start({"notify": [f"json://user:hunter2hunter2@127.0.0.1:{free_port()}"]}) as tools:
        assert (await tools.call("run_script", {"code": RETIRE})).status == "pending_confirmation"
    assert "did not reach" in caplog.text and "hunter2" not in caplog.text


def test_an_address_that_apprise_cannot_read_is_refused_at_loading(start):
    with pytest.raises(ToolcutError, match=r"approvals\.notify\.0: Apprise cannot read") as refusal:
        start({"notify": ["nothing://hunter2"]})
    assert "hunter2" not in str(refusal.value)
