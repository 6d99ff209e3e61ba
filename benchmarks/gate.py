"""What the gate adds to a call: `python -m benchmarks.gate`.

The transport answers at once, so the figures are toolcut's own, with a SQLite store that syncs each commit.
"""

import asyncio
import os
import tempfile
import time

import toolcut
from benchmarks.inputs import UNUSED_URL
from toolcut.authoring.example import DESCRIPTION
from toolcut.model.message import Reply

CALLS = 500


class Instant:
    async def send(self, operation, request, deadline):
        return Reply(200, {"content-type": "application/json"}, b'{"id": 1}')

    async def close(self):
        pass


async def approve(_):
    return True


async def measure(label, name, level):
    levels = {"updateOrder": level} if level > 1 else {}
    async with toolcut.load(
        DESCRIPTION, base_url=UNUSED_URL, transport=Instant(), approve=approve, levels=levels
    ) as tools:
        note = {"note": "Ring twice."} if level > 1 else {}
        await tools.call(name, {"order_id": CALLS + 1, **note})
        wall, cpu = time.perf_counter(), time.process_time()
        for number in range(1, CALLS + 1):
            result = await tools.call(name, {"order_id": number, **note})
            assert result.status == "ok", result.text
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"| {label} | {cpu / CALLS * 1000:.2f} | {wall / CALLS * 1000:.2f} |")


async def main():
    print("| Call | CPU ms | Wall ms |\n|---|---|---|")
    await measure("Level 1", "get_order", 1)
    await measure("Level 2: claim, send, record", "update_order", 2)
    await measure("Level 4: stage, approve, claim, send, record", "update_order", 4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TOOLCUT_HOME"]:
        asyncio.run(main())
