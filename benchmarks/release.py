"""This checkout beside an earlier release: `python -m benchmarks.release [COMMIT]`.

The two take many short turns, so that both meet the same load on the machine. A ratio is the median over the turns.
"""

import asyncio
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from statistics import median

from benchmarks.inputs import GITHUB, TOOLS, UNUSED_URL
from benchmarks.mcp_calls import DESCRIPTION, SERVERS, SMALL
from benchmarks.mcp_clients import started
from benchmarks.python_calls import open_calls
from tests.support.outside import ROOT, free_port

_TURNS_AT_A_START, _TURNS_AT_A_CALL, _CALLS_IN_A_TURN = 31, 101, 40
_LOAD = "import sys, toolcut; toolcut.load(sys.argv[1], base_url=sys.argv[2], listing=sys.argv[3]).definitions('mcp')"
_FIRST_CALL = f"""import sys, toolcut
with toolcut.load({DESCRIPTION!r}, base_url=sys.argv[1]) as tools:
    assert tools.call_sync({SMALL["name"]!r}, {SMALL["arguments"]!r}).status == "ok"
"""
_WORKER = "import asyncio, sys; from benchmarks.release import make_calls; asyncio.run(make_calls(sys.argv[1]))"


async def make_calls(url):
    """One side's process. It names its calls, and then times the one whose name comes on each line of its input."""
    async with open_calls(url) as cases:
        calls = {f"{case}, {caller}": call for case, callers in cases.items() for caller, call in callers.items()}
        print(json.dumps(list(calls)), flush=True)
        for line in sys.stdin:
            call = calls[line.strip()]
            assert (await call()).status == "ok"
            began = time.process_time()
            for _ in range(_CALLS_IN_A_TURN):
                await call()
            print((time.process_time() - began) * 1000 / _CALLS_IN_A_TURN, flush=True)


def compare_starts(sides, url):
    """Each is a whole process, with its exit."""
    starts = {
        "--help": ["-m", "toolcut", "--help"],
        "serve GitHub, until its input ends": ["-m", "toolcut", "serve", GITHUB, "--base-url", UNUSED_URL],
        "load GitHub": ["-c", _LOAD, GITHUB, UNUSED_URL, "auto"],
        "every definition of GitHub": ["-c", _LOAD, GITHUB, UNUSED_URL, "all"],
        "load a small API, and call it once": ["-c", _FIRST_CALL, url],
    }
    for case, arguments in starts.items():
        report(case, [[_time_process(arguments, side) for side in sides] for _ in range(_TURNS_AT_A_START)])


def compare_calls(sides, url):
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", _WORKER, url]
        workers = [stack.enter_context(subprocess.Popen(command, env=side, cwd=ROOT, **pipes)) for side in sides]
        cases, _ = (json.loads(worker.stdout.readline()) for worker in workers)
        for case in cases:
            report(case, [[_time_call(case, worker) for worker in workers] for _ in range(_TURNS_AT_A_CALL)])


def report(case, turns):
    earlier, current = (median(side) for side in zip(*turns, strict=True))
    ratio = median(now / then for then, now in turns)
    print(f"{case}: {earlier:.2f} ms of CPU then, {current:.2f} now, {ratio:.2f} times", flush=True)


def _time_call(case, worker):
    print(case, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def _time_process(arguments, environment):
    before = _children_cpu()
    subprocess.run([sys.executable, *arguments], env=environment, input=b"", capture_output=True, check=True)
    return (_children_cpu() - before) * 1000


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def main(commit="896f7f5"):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TOOLS / "bytecode")}
        sides = [
            cached | {"PYTHONPATH": f"{folder}/src", "TOOLCUT_HOME": f"{folder}/earlier"},
            cached | {"PYTHONPATH": str(ROOT / "src"), "TOOLCUT_HOME": f"{folder}/current"},
        ]
        port = free_port()
        async with started([sys.executable, SERVERS, "api", port], port):
            compare_starts(sides, f"http://127.0.0.1:{port}")
            compare_calls(sides, f"http://127.0.0.1:{port}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
