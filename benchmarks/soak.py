"""Many mixed calls, 5% of their requests faulted: memory, open files, and writes that arrive twice.

python -m benchmarks.soak [CALLS]
"""

import asyncio
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from aiohttp import web

import toolcut
from benchmarks.mcp_clients import started
from tests.support.outside import free_port
from tests.support.specs import obj, openapi, operation, parameter

_AT_ONCE = 32
_NUMBERED = obj(["n"], n="integer")
_DESCRIPTION = openapi(
    {
        "/notes": {"get": operation("listNotes"), "post": operation("createNote", body=_NUMBERED)},
        "/notes/{id}": {
            "get": operation("getNote", parameter("id", "path")),
            "patch": operation("updateNote", parameter("id", "path"), body=_NUMBERED),
        },
        "/duplicates": {"get": operation("countDuplicates")},
    }
)


def serve(port):
    chance, applied = random.Random(1), Counter()
    notes = [{"id": n, "text": "word " * 100} for n in range(30)]

    async def handle(request):
        if request.path == "/duplicates":
            return web.json_response({"writes": len(applied), "duplicates": sum(applied.values()) - len(applied)})
        fault = chance.choice(["429", "503", "reset", "hang"]) if chance.random() < 0.05 else None
        if fault == "429":
            return web.Response(status=429, headers={"Retry-After": "0"})
        if request.method != "GET":  # The other faults come after the write took effect.
            applied[(await request.json())["n"]] += 1
        if fault == "reset":
            request.transport.abort()
        elif fault == "hang":
            await asyncio.sleep(10)
        data = notes if (request.method, request.path) == ("GET", "/notes") else {"id": 1}
        return web.json_response(data, status=503 if fault == "503" else 200)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, handler_cancellation=True)


async def one_call(tools, n):
    if n % 10 < 7:
        return await tools.call("get_note", {"id": str(n)})
    if n % 10 == 7:
        return await tools.call("list_notes")
    if n % 10 == 8:
        first = await tools.call("create_note", {"n": n})
        # A model's reflex after a failure is to make the same call again.
        return await tools.call("create_note", {"n": n}) if first.is_error else first
    key = (await tools.call("update_note", {"id": "1", "n": n})).confirmation["confirmation_method"]["params"]
    return (await asyncio.gather(tools.call("confirm_call", key), tools.call("confirm_call", key)))[0]


def resident_megabytes():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


async def _measure(calls):
    port, outcomes, memory, numbers = free_port(), Counter(), [], iter(range(calls))

    async def work():
        for n in numbers:
            result = await one_call(tools, n)
            outcomes[result.error["code"] if result.error else result.status] += 1
            if (n + 1) % (calls // 5) == 0:
                memory.append(round(resident_megabytes()))

    async with started([sys.executable, "-c", f"import benchmarks.soak as soak; soak.serve({port})"], port):
        files = len(os.listdir("/proc/self/fd"))
        with tempfile.TemporaryDirectory() as folder:
            settings = {"levels": {"createNote": 2}, "limits": {"deadline": 1}, "store": f"{folder}/store.db"}
            async with toolcut.load(_DESCRIPTION, base_url=f"http://127.0.0.1:{port}", **settings) as tools:
                await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
                upstream = (await tools.call("count_duplicates")).data
        leaked = len(os.listdir("/proc/self/fd")) - files
    return {"MB at each fifth": memory, "files left open": leaked, **upstream, "outcomes": dict(outcomes)}


def measure(calls=100_000):
    return asyncio.run(_measure(calls))


if __name__ == "__main__":
    print(measure(*map(int, sys.argv[1:])))
