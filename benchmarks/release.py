"""This checkout beside an earlier release: `python -m benchmarks.release [COMMIT]`.

The two take many short turns, so that both meet the same load on the machine. A ratio is the median over the turns.
"""

import asyncio
import os
import resource
import subprocess
import sys
import tempfile
from statistics import median

from benchmarks.inputs import GITHUB, TOOLS, UNUSED_URL
from benchmarks.mcp_calls import DESCRIPTION, SERVERS, SMALL
from benchmarks.mcp_clients import started
from benchmarks.python_calls import OUR_WORKER
from benchmarks.turns import find_ratio, take_turns
from tests.support.outside import ROOT, free_port

_TURNS_AT_A_START = 41
_LOAD = "import sys, toolcut; toolcut.load(sys.argv[1], base_url=sys.argv[2], listing=sys.argv[3]).definitions('mcp')"
_FIRST_CALL = f"""import sys, toolcut
with toolcut.load({DESCRIPTION!r}, base_url=sys.argv[1]) as tools:
    assert tools.call_sync({SMALL["name"]!r}, {SMALL["arguments"]!r}).status == "ok"
"""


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
        turns = [[_time_process(arguments, side) for side in sides] for _ in range(_TURNS_AT_A_START)]
        report(case, *zip(*turns, strict=True))


def compare_calls(sides, url):
    then, now = take_turns(*(([*OUR_WORKER, url], side) for side in sides))
    for call in then:
        report(call, then[call], now[call])


def report(case, then, now):
    print(f"{case}: {median(then):.2f} ms of CPU then, {median(now):.2f} now, {find_ratio(now, then):.2f} times")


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
