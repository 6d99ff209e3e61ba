"""A script of 1,000 reads beside FastMCP's code mode, what the first script adds, and whether a host exits cleanly.

    python -m benchmarks.scripts [--rounds N] [--exits N]

Both are called from Python, against an API in another process. They take turns, so that a busy machine slows both.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import toolcut
from benchmarks.inputs import TOOLS
from benchmarks.mcp_calls import SERVERS
from benchmarks.mcp_clients import started
from benchmarks.peers import interpreter
from tests.support.outside import free_port
from tests.support.specs import obj, openapi, operation, parameter

_ISSUE = obj(id="integer", title="string", state="string", comments="integer")
DESCRIPTION = openapi(
    {"/issues/{id}": {"get": operation("get_issue", parameter("id", "path", "integer"), returns=_ISSUE)}}
)
_READS = 1000
_COMMENTS_OF_AN_ISSUE = 2
_OUR_READ, _PEER_READ = "get_issue(id=n)", "call_tool('get_issue', {'id': n})"
_SCRIPTS = {
    "one after another": "total = 0\nfor n in range({count}):\n    total += (await {read})['comments']\nreturn total",
    "gathered": "import asyncio\nissues = await asyncio.gather(*[{read} for n in range({count})])\n"
    "return sum([issue['comments'] for issue in issues])",
}
# It prints what its first script took beyond its second. It ends in one of the ways that programs do.
_HOST = """
import asyncio, json, sys, time, toolcut

tools = toolcut.load(json.loads(sys.argv[1]), base_url=sys.argv[2])
ending = sys.argv[3]

async def time_script():
    began = time.perf_counter()
    result = await tools.call("run_script", {"code": "(await get_issue(id=7))['title']"})
    assert result.data == "Crash", result.text
    return time.perf_counter() - began

async def main():
    await tools.call("get_issue", {"id": 7})
    print(await time_script() - await time_script())

async def main_and_close():
    async with tools:
        await main()

if ending == "closed":
    asyncio.run(main_and_close())
else:
    tools.run_sync(main())
"""


async def compare(url, rounds):
    """By script, then by runner, each round's seconds: on the clock, and of CPU outside the sandbox."""
    command = [interpreter("FastMCP code mode"), Path(__file__).with_name("peer_scripts.py"), json.dumps(DESCRIPTION)]
    async with started([*command, url]) as peer, toolcut.load(DESCRIPTION, base_url=url) as tools:

        async def run_ours(code):
            began, cpu = time.perf_counter(), time.process_time()
            result = await tools.call("run_script", {"code": code})
            return (time.perf_counter() - began, time.process_time() - cpu), result.data or result.text

        async def run_peers(code):
            peer.stdin.write(f"{json.dumps(code)}\n".encode())
            return json.loads(await peer.stdout.readline())

        runners = {"toolcut": (run_ours, _OUR_READ), "FastMCP": (run_peers, _PEER_READ)}
        figures = {case: {name: [] for name in runners} for case in _SCRIPTS}
        for count in (10, *[_READS] * rounds):  # The short round warms both up.
            for case, script in _SCRIPTS.items():
                for name, (run, read) in runners.items():
                    seconds, answer = await run(script.format(read=read, count=count))
                    if str(answer) != str(count * _COMMENTS_OF_AN_ISSUE):
                        raise RuntimeError(f"{name} answered {answer!r:.300}")
                    if count == _READS:
                        figures[case][name].append(seconds)
        return figures


def run_hosts(url, count):
    """For each host that exited cleanly, with 0 and nothing on standard error, the seconds its first script added."""
    added = []
    for number in range(count):
        command = [sys.executable, "-c", _HOST, json.dumps(DESCRIPTION), url, "left open" if number % 2 else "closed"]
        host = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        if host.returncode or host.stderr:
            print(f"A host ended with {host.returncode}: {host.stderr[-500:]}")
        else:
            added.append(float(host.stdout))
    return added


async def report(rounds, exits):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    async with started([sys.executable, SERVERS, "api", port], port):
        for case, seconds in (await compare(url, rounds)).items() if rounds else ():
            for index, measure in enumerate(("time", "host's CPU")):
                ours, peers = (median(each[index] for each in seconds[name]) for name in ("toolcut", "FastMCP"))
                figures = f"toolcut {ours:.2f} s, FastMCP {peers:.2f} s; {ours / peers:.2f} of it"
                print(f"{_READS:,} reads, {case}, {measure}: {figures}")
        added = await asyncio.to_thread(run_hosts, url, exits)
    if added:
        print(f"The first script adds {median(added):.3f} s (median; least {min(added):.3f} s)")
    print(f"{len(added)} of {exits} hosts exited cleanly")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--exits", type=int, default=200)
    options = parser.parse_args()
    # Hosts start from cached bytecode, as an installed one does.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TOOLS / "bytecode")}
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, cached, TOOLCUT_HOME=home):
        asyncio.run(report(options.rounds, options.exits))


if __name__ == "__main__":
    main()
