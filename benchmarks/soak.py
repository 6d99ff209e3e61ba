"""Many mixed calls and scripts, 5% of their requests faulted: leaks, and writes that arrive twice or unapproved.

Each write carries a number of its own, and one that nobody approves carries a negative number.

python -m benchmarks.soak [CALLS]
"""

import asyncio
import gc
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial

from aiohttp import web

import toolcut
from benchmarks.mcp_clients import started
from benchmarks.memory import list_descendants, resident_megabytes
from tests.support.outside import free_port
from tests.support.specs import obj, openapi, operation, parameter

_AT_ONCE = 32
_SCRIPT_EVERY = 20
_FIRST_IN_SCRIPTS = 10**9
_NUMBERED = obj(["n"], n="integer")
_DESCRIPTION = openapi(
    {
        "/notes": {"get": operation("listNotes"), "post": operation("createNote", body=_NUMBERED)},
        "/notes/{id}": {
            "get": operation("getNote", parameter("id", "path")),
            "patch": operation("updateNote", parameter("id", "path"), body=_NUMBERED),
        },
        "/totals": {"get": operation("getTotals")},
    }
)


def serve(port):
    chance, applied = random.Random(1), Counter()
    notes = [{"id": n, "text": "word " * 100} for n in range(30)]

    async def handle(request):
        if request.path == "/totals":
            duplicates, unapproved = applied.total() - len(applied), sum(n < 0 for n in applied)
            return web.json_response({"writes": len(applied), "duplicates": duplicates, "unapproved": unapproved})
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


async def confirm_twice(tools, result, approve=None):
    if not result.confirmation:
        return result
    confirm = partial(tools.call, "confirm_call", result.confirmation["confirmation_method"]["params"], approve=approve)
    first, _ = await asyncio.gather(confirm(), confirm())
    return await confirm() if first.is_error else first


def approve_positive(staged):
    return all(step["arguments"]["n"] > 0 for step in staged.steps)


async def one_script(tools, n):
    first = _FIRST_IN_SCRIPTS + 3 * n
    plan = f"for i in range(3):\n    await update_note(id=str(i), n={first} + i)"
    unwanted = f"await update_note(id='9', n={-first})"

    async def run(code, approve=None):
        return await tools.call("run_script", {"code": code}, approve=approve)

    match n // _SCRIPT_EVERY % 6:
        case 0:
            return await run("len(await list_notes()) + (await get_note(id='1'))['id']")
        case 1:
            return await run(plan, approve_positive)
        case 2:
            return await confirm_twice(tools, await run(plan), approve_positive)
        case 3:
            return await run(unwanted, approve_positive)
        case 4:  # Staged, and then forgotten.
            return await run(unwanted)
        case _:  # The first plan is approved, and the one that follows from its result is declined.
            return await run(f"if (await update_note(id='1', n={first}))['id'] > 0:\n    {unwanted}", approve_positive)


async def one_call(tools, n):
    if n % _SCRIPT_EVERY == 0:
        return await one_script(tools, n)
    if n % 10 < 7:
        return await tools.call("get_note", {"id": str(n)})
    if n % 10 == 7:
        return await tools.call("list_notes")
    if n % 10 == 8:
        first = await tools.call("create_note", {"n": n})
        # A model's reflex after a failure is to make the same call again.
        return await tools.call("create_note", {"n": n}) if first.is_error else first
    return await confirm_twice(tools, await tools.call("update_note", {"id": "1", "n": n}))


def count_open_files():
    """By kind, such as `socket` or `pipe`. A file on disk counts under its path."""
    with os.scandir("/proc/self/fd") as entries:
        return Counter(os.readlink(each).partition(":")[0] for each in entries)


async def _measure(calls):
    port, numbers = free_port(), iter(range(calls))
    outcomes, fifths = {"calls": Counter(), "scripts": Counter()}, defaultdict(list)

    def take_stock():
        sandboxes = [pid for pid in list_descendants(os.getpid()) if pid != api.pid]
        fifths["MB at each fifth"].append(round(resident_megabytes([os.getpid()])))
        gc.collect()
        fifths["thousands of Python's memory blocks"].append(sys.getallocatedblocks() // 1000)
        fifths["sandboxes"].append(len(sandboxes))
        fifths["their MB"].append(round(resident_megabytes(sandboxes)))

    async def work():
        for n in numbers:
            result = await one_call(tools, n)
            kind = "calls" if n % _SCRIPT_EVERY else "scripts"
            outcomes[kind][result.error["code"] if result.error else result.status] += 1
            if (n + 1) % (calls // 5) == 0:
                take_stock()

    async with started([sys.executable, "-c", f"import benchmarks.soak as soak; soak.serve({port})"], port) as api:
        files = count_open_files()
        with tempfile.TemporaryDirectory() as folder:
            levels = {"createNote": 2, "updateNote": 3}
            settings = {"levels": levels, "limits": {"deadline": 1}, "store": f"{folder}/store.db"}
            async with toolcut.load(_DESCRIPTION, base_url=f"http://127.0.0.1:{port}", **settings) as tools:
                await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
                upstream = (await tools.call("get_totals")).data
        return {
            **fifths,
            # The pool of sandboxes belongs to the process, and keeps its own files after a toolset is closed.
            "left open": dict(count_open_files() - files),
            **upstream,
            **{kind: dict(counts) for kind, counts in outcomes.items()},
        }


def measure(calls=100_000):
    return asyncio.run(_measure(calls))


if __name__ == "__main__":
    print(measure(*map(int, sys.argv[1:])))
