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
from contextlib import AsyncExitStack
from statistics import median

from benchmarks.inputs import GITHUB, TOOLS, UNUSED_URL
from benchmarks.mcp_calls import DESCRIPTION, LARGE, SERVERS, SMALL, time_in_turns
from benchmarks.mcp_clients import MODERN, connected, started
from benchmarks.python_calls import OUR_WORKER
from benchmarks.turns import CALLS_IN_A_TURN, find_ratio, take_turns
from tests.support.outside import ROOT, free_port

_TURNS_AT_A_START = 41
_SERVERS_STARTED, _TURNS_OF_A_SERVER = 24, 5
_SERVED = {"small read": SMALL, "85 kB list": LARGE}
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


async def compare_serving(sides, url):
    """`toolcut serve`, in the current protocol."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as description:
        print(json.dumps(DESCRIPTION), file=description, flush=True)
        serve = [sys.executable, "-m", "toolcut", "serve", description.name, "--base-url", url]
        for transport in ("stdio", "HTTP"):
            for case, (then, now) in (await _time_serving(serve, transport, sides)).items():
                report(f"{case}, {transport}", then, now)


async def _time_serving(serve, transport, sides):
    """The CPU of every turn, by case and then by side. Each side goes first as often as the other."""
    times = {case: ([], []) for case in _SERVED}
    for start in range(_SERVERS_STARTED):
        order = (1, 0) if start % 2 else (0, 1)
        figures = await _time_new_servers(serve, transport, [sides[side] for side in order])
        for case, turns in figures.items():
            for side, own in zip(order, turns, strict=True):
                times[case][side].extend(own["cpu_ms"])
    return times


async def _time_new_servers(serve, transport, sides):
    """Start a server for each side, and return the figures of its turns, by case and then by side."""
    async with AsyncExitStack() as stack:
        clients = []
        for environment in sides:
            port = free_port() if transport == "HTTP" else None
            command = [*serve, "--http", port] if port else serve
            clients.append(await stack.enter_async_context(connected(command, MODERN, port, environment)))
        return {
            case: await time_in_turns(clients, call, 1, CALLS_IN_A_TURN, _TURNS_OF_A_SERVER)
            for case, call in _SERVED.items()
        }


def report(case, then, now):
    print(f"{case}: {median(then):.2f} ms of CPU then, {median(now):.2f} now, {find_ratio(now, then):.2f} times")


def _time_process(arguments, environment):
    before = _children_cpu()
    subprocess.run([sys.executable, *arguments], env=environment, input=b"", capture_output=True, check=True)
    return (_children_cpu() - before) * 1000


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def main(commit="826bdf9"):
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
            url = f"http://127.0.0.1:{port}"
            compare_starts(sides, url)
            compare_calls(sides, url)
            await compare_serving(sides, url)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
