"""Writes the files in v0_2_0/: plans in each state. Only release 0.2.0 may run it.

PYTHONPATH=SRC_OF_0.2.0:. python -m tests.release.write_plans FOLDER STORE_URL
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

import toolcut
from tests.plans.inventory import SETTINGS, SPEC, Inventory, add_function


def load(inventory, store, **options):
    settings = {**SETTINGS, "base_url": "http://127.0.0.1", "limits": {"cancel_window": 0, "attempts": 1}}
    return add_function(toolcut.load(SPEC, **settings, transport=inventory, store=store, **options))


def note(*numbers):
    return {"code": f"for n in {list(numbers)}:\n    await update_host(id=f'h{{n}}', note='mine')"}


FOLLOWED = {"code": "if (await create_host(name='a'))['zone']:\n    await update_host(id='h9', note='mine')"}


class FailingInventory(Inventory):
    """A write to h11 or h13 fails, and one to h19 never ends."""

    async def send(self, operation, request, deadline):
        if request.method == "PATCH" and request.url.endswith(("/h11", "/h13")):
            raise toolcut.CallError("UPSTREAM_ERROR", "Could not connect.", retryable=True)
        reply = await super().send(operation, request, deadline)
        if request.method == "PATCH" and request.url.endswith("/h19"):
            await asyncio.Event().wait()
        return reply


async def write_store(inventory, url):
    tools = load(inventory, url)

    async def stage(name, arguments):
        return (await tools.call(name, arguments)).staged.key

    def confirm(name, **options):
        return asyncio.create_task(tools.call("confirm_call", {"idempotency_key": keys[name]}, **options))

    keys = {
        "single": await stage("update_host", {"id": "h1", "note": "mine"}),
        "approved": await stage("delete_host", {"id": "h2"}),
        "plan": await stage("run_script", note(3, 4)),
        "half_plan": await stage("run_script", note(5, 6, 7, 8)),
        "followed": await stage("run_script", FOLLOWED),
        "half_composite": await stage("note_by_steps", {"ids": ["h10", "h11"]}),
        "half_function": await stage("note_by_function", {"ids": ["h12", "h13"]}),
        "composite": await stage("note_by_steps", {"ids": ["h14", "h15"]}),
        "done": await stage("run_script", note(16)),
        "killed": await stage("run_script", note(18, 19, 20)),
    }
    await tools.store.ledger.approve(keys["approved"], actor="grace", channel="toolcut approve")
    halved = confirm("half_plan", on_progress=lambda done, _: done == 2 and halved.cancel())
    await asyncio.wait([halved])
    for name in ("followed", "half_composite", "half_function", "done"):
        await confirm(name)
    await tools.call("run_script", note(17), context={"intent": "job-1"}, approve=lambda _: True)
    confirm("killed")
    while not inventory.hosts["h19"]["note"]:
        await asyncio.sleep(0.01)
    return keys


async def main(folder, url):
    assert "Decision" not in toolcut.__all__ and toolcut.__version__ == "0.2.0"
    inventory = FailingInventory(20)
    record = {"written_at": time.time(), "keys": await write_store(inventory, url), "hosts": inventory.hosts}
    Path(folder, "record.json").write_text(json.dumps(record) + "\n")
    os._exit(0)  # With a write in flight, as a process that is killed.


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
