"""One caller's scripts leave workers for the others."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.specs import openapi, operation


def test_one_caller_cannot_take_every_worker(api, load):
    tools = load(openapi({"/slow": {"get": operation("getSlow")}}))
    may_answer = []

    async def hold(_):
        while not may_answer:
            await asyncio.sleep(0.02)
        return {"id": 1}

    def run(user, code):
        return asyncio.create_task(tools.call("run_script", {"code": code}, context={"user": user}))

    async def main():
        many = [run("bob", "await get_slow()") for _ in range(34)]
        while len(api.seen) < 8:
            await asyncio.sleep(0.02)
        other, held = await run("ada", "1 + 1"), len(api.seen)
        may_answer.append(True)
        return other.data, held, [result.data for result in await asyncio.gather(*many)]

    api.answer(hold)
    assert tools.run_sync(main()) == (2, 8, [{"id": 1}] * 34)


def list_priorities_of_workers():
    """For each child process, the niceness of its threads."""
    found = []
    for children in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):  # It has ended since.
            for child in children.read_text().split():
                found.append({os.getpriority(os.PRIO_PROCESS, int(each)) for each in os.listdir(f"/proc/{child}/task")})
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
async def test_every_thread_of_an_endless_script_gives_way(load):
    tools = load(openapi({"/slow": {"get": operation("getSlow")}}), limits={"script_cpu": 1})
    running, seen = asyncio.create_task(tools.call("run_script", {"code": "while True:\n    pass"})), []
    while not running.done():
        seen += list_priorities_of_workers()
        await asyncio.sleep(0.05)
    assert {19} in seen and running.result().is_error


def test_long_lists_reach_a_script_whole_and_in_order(api, load):
    api.answer({"region": "eu", "rows": [{"id": number} for number in range(5001)]})
    code = """
both = await asyncio.gather(list_rows(), list_rows())
[[row["id"] for row in rows] == list(range(5001)) for rows in both]
"""
    tools = load(openapi({"/rows": {"get": operation("listRows")}}))
    assert tools.call_sync("run_script", {"code": code}).data == [True, True]
