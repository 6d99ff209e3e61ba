"""Other processes that call one toolset."""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager

CALLER = """
import asyncio, json, sys, toolcut

async def main(spec, settings, name, arguments, times):
    async with toolcut.load(spec, **settings) as tools:
        await tools.store.ledger.waiting()
        print("ready", flush=True)
        sys.stdin.readline()
        results = await asyncio.gather(*(tools.call(name, arguments) for _ in range(times)))
        print(json.dumps([result.to_dict() for result in results]))

asyncio.run(main(*json.loads(sys.argv[1])))
"""


@contextmanager
def callers(count, spec, settings, name, arguments, times=1):
    """Processes that all start calling at the same moment."""
    command = [sys.executable, "-c", CALLER, json.dumps([spec, settings, name, arguments, times])]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(count)]
        for process in processes:
            stack.callback(process.kill)
            assert process.stdout.readline() == "ready\n"
        for process in processes:
            process.stdin.close()
        yield processes
