"""A plan's writes are each sent once, however many processes confirm it and whenever they die."""

import asyncio
import json
import time

from tests.safety.notes import approve_elsewhere, outcome
from tests.scripts.tracker import SPEC
from tests.support.callers import callers
from tests.support.clock import FastClock

FORTY = {"code": "for issue in await list_issues(limit=40):\n  await create_comment(number=issue['number'], text='a')"}
PATHS = [f"/issues/{number}/comments" for number in range(1, 41)]


def test_three_processes_that_confirm_one_plan_send_each_write_once(api, tracker, store, load):
    tools = load(SPEC, **store)
    key = approve_elsewhere(tools, tools.call_sync("run_script", FORTY))
    with callers(3, SPEC, {"base_url": api.url, **store}, "confirm_call", key) as processes:
        results = [result for process in processes for result in json.load(process.stdout)]
    assert [seen.path for seen in api.writes] == PATHS
    assert sorted(result["status"] for result in results) == ["already_processed", "already_processed", "ok"]


def test_a_process_killed_at_write_17_causes_no_duplicate(api, tracker, store, load):
    async def hang_at_17(request):
        if request.path == PATHS[16]:
            await asyncio.Event().wait()

    tracker.before_write = hang_at_17
    tools = load(SPEC, **store)
    key = approve_elsewhere(tools, tools.call_sync("run_script", FORTY))
    with callers(1, SPEC, {"base_url": api.url, **store}, "confirm_call", key) as [process]:
        while len(api.writes) < 17:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()

    clock = FastClock()
    clock.skip(60)
    resumed = load(SPEC, clock=clock, **store).call_sync("confirm_call", key)
    assert (outcome(resumed), resumed.metadata["writes"]) == ("OUTCOME_UNKNOWN", {"create_comment": 16})
    assert resumed.error["message"].startswith("Step 17")
    assert [seen.path for seen in api.writes] == PATHS[:17]
