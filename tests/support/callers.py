"""Other processes that call one toolset."""

import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager

CALLER = """
import asyncio, json, sys, toolcut

async def main(spec, settings, calls):
    async with toolcut.load(spec, **settings) as tools:
        def call(name, arguments, approver):
            person = {"context": {"approver": approver}, "approve": lambda _: True} if approver else {}
            return tools.call(name, arguments, **person)

        await tools.store.ledger.waiting()
        print("ready", flush=True)
        sys.stdin.readline()
        results = await asyncio.gather(*(call(*each) for each in calls))
        print(json.dumps([result.to_dict() for result in results]))

asyncio.run(main(*json.loads(sys.argv[1])))
"""


def callers(count, spec, settings, name, arguments, times=1):
    """Processes that all make the same call at the same moment."""
    return calling_at_once(spec, settings, [[(name, arguments, None)] * times] * count)


@contextmanager
def calling_at_once(spec, settings, jobs):
    """A process for each list of calls. A call is a name, its arguments, and the person who approves it or None."""
    commands = [[sys.executable, "-c", CALLER, json.dumps([spec, settings, calls])] for calls in jobs]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        for process in processes:
            stack.callback(process.kill)
            assert process.stdout.readline() == "ready\n"
        for process in processes:
            process.stdin.close()
        yield processes
