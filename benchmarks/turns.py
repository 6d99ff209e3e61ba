"""Timing calls in several processes that take short turns, so that all meet the same load on the machine.

It needs only the standard library, since a peer has its own interpreter.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

CALLS_IN_A_TURN = 40
_STARTS, _TURNS = 11, 9


async def serve_turns(calls):
    """A timed process's side. It names its `calls`, and then times the one that each line of its input names."""
    print(json.dumps(list(calls)), flush=True)
    for line in sys.stdin:
        call = calls[line.strip()]
        if "Crash" not in repr(answer := await call()):
            raise RuntimeError(f"the call did not reach the API: {answer!r:.300}")
        began = time.process_time()
        for _ in range(CALLS_IN_A_TURN):
            await call()
        print((time.process_time() - began) * 1000 / CALLS_IN_A_TURN, flush=True)


def take_turns(*launches):
    """Run `serve_turns` by each command and its environment. For each, the CPU milliseconds by call, in every turn.

    Calls take turns with those whose name starts with the same case, before a comma.
    """
    figures = [defaultdict(list) for _ in launches]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Two processes of the same code can differ by a tenth for as long as they live, so there are several.
    for _ in range(_STARTS):
        with ExitStack() as stack:
            cases = defaultdict(list)
            for (command, environment), own in zip(launches, figures, strict=True):
                process = stack.enter_context(subprocess.Popen(command, env=environment, **pipes))
                for call in json.loads(process.stdout.readline()):
                    cases[call.partition(",")[0]].append((process, call, own[call]))
            for timed in cases.values():
                for process, call, times in timed * _TURNS:
                    print(call, file=process.stdin, flush=True)
                    times.append(float(process.stdout.readline()))
    return figures


def find_ratio(ours, theirs):
    """The median over the turns."""
    return median(our / their for our, their in zip(ours, theirs, strict=True))
