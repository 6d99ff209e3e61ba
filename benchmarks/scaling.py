"""How time and memory grow with ten times the operations, the reply or the ledger.

python -m benchmarks.scaling
"""

import asyncio
import gc
import itertools
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import toolcut
from benchmarks.inputs import UNUSED_URL
from benchmarks.shaping import Canned, one_read
from tests.support.specs import obj, openapi, operation, parameter


def describe(count):
    paths = {
        f"/things{n}/{{id}}": {
            "patch": operation(
                f"updateThing{n}",
                parameter("id", "path", description=f"The id of thing {n}."),
                body=obj(name="string", place=obj(city="string", floor="integer")),
                summary=f"Change thing {n}.",
            )
        }
        for n in range(count)
    }
    return json.dumps(openapi(paths))


def operations(count, folder):
    """Load, define and search."""
    text, runs = describe(count), itertools.count()

    def work():
        # New words each time, or the smaller size would be timed from caches that the larger one overflows.
        Path(folder, "api.json").write_text(text.replace("hing", f"hing{count}x{next(runs)}x"))
        with toolcut.load(Path(folder, "api.json"), base_url=UNUSED_URL, listing="all") as tools:
            return tools.definitions(), tools.search("change a thing")

    return work


def reply(count, folder):
    """Read, shape and store one list."""
    transport = Canned()
    items = [{"id": n, "title": f"Crash {n}", "user": {"id": n % 7, "bio": "word " * 30}} for n in range(count)]
    transport.body = json.dumps(items).encode()
    tools = one_read(transport, store=f"{folder}/store.db")
    return lambda: tools.call_sync("read")


def ledger(count, folder):
    """200 writes on a ledger that already has `count`."""
    transport = Canned()
    spec = openapi({"/a": {"post": operation("addA", body=obj(n="integer"))}})
    tools = toolcut.load(spec, base_url=UNUSED_URL, transport=transport, levels={"*": 2}, store=f"{folder}/store.db")

    async def write(times):
        for n in range(times):
            if (result := await tools.call("add_a", {"n": n})).is_error:
                raise RuntimeError(result.text)

    asyncio.run(write(count))
    return lambda: asyncio.run(write(200))


def cost(prepare, size):
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(size, folder)
        work()
        gc.collect()
        # The sum of several runs, since the store does some of its work only every few megabytes.
        began = time.process_time()
        for _ in range(5):
            work()
        seconds = time.process_time() - began
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak


def time_test_command(count):
    """The seconds that `toolcut test` takes, start included."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "api.json").write_text(describe(count))
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "toolcut", "test", f"{folder}/api.json"], check=True, capture_output=True)
        return time.perf_counter() - began


def measure():
    """For each input, the factors by which CPU time and peak memory grow."""
    figures = {}
    for name, prepare, size in (
        ("operations", operations, 1000),
        ("reply items", reply, 5000),
        ("ledger rows", ledger, 2000),
    ):
        small, large = cost(prepare, size), cost(prepare, size * 10)
        figures[f"{size:,} to {size * 10:,} {name}"] = large[0] / small[0], large[1] / small[1]
    return figures


if __name__ == "__main__":
    for case, (cpu, memory) in measure().items():
        print(f"{case}: {cpu:.1f} times the CPU, {memory:.1f} times the memory")
    small, large = map(time_test_command, (1200, 12_000))
    print(f"toolcut test on 1,200 and 12,000 operations: {small:.1f} s and {large:.1f} s, {large / small:.1f} times")
