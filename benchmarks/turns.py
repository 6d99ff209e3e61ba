"""Timing calls in several processes that take short turns, so that all meet the same load on the machine.

It needs only the standard library, since a peer has its own interpreter.
"""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from statistics import median

_TURNS, _CALLS_IN_A_TURN = 101, 40


async def serve_turns(calls):
    """A timed process's side. It names its `calls`, and then times the one that each line of its input names."""
    print(json.dumps(list(calls)), flush=True)
    for line in sys.stdin:
        call = calls[line.strip()]
        if "Crash" not in repr(answer := await call()):
            raise RuntimeError(f"the call did not reach the API: {answer!r:.300}")
        began = time.process_time()
        for _ in range(_CALLS_IN_A_TURN):
            await call()
        print((time.process_time() - began) * 1000 / _CALLS_IN_A_TURN, flush=True)


class Worker:
    """A process that runs `serve_turns`."""

    def __init__(self, process):
        self._process = process
        self.calls = json.loads(process.stdout.readline())

    def time(self, call):
        print(call, file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


@contextmanager
def start_workers(*launches):
    """A Worker for each command and its environment."""
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        yield [Worker(stack.enter_context(subprocess.Popen(command, env=env, **pipes))) for command, env in launches]


def take_turns(timed):
    """For each worker and the name of its call, the CPU milliseconds of one call in each turn."""
    turns = [[worker.time(call) for worker, call in timed] for _ in range(_TURNS)]
    return list(zip(*turns, strict=True))


def find_ratio(ours, theirs):
    """The median over the turns."""
    return median(our / their for our, their in zip(ours, theirs, strict=True))
