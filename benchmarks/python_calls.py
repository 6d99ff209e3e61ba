"""CPU for a call from Python, beside the peers' own Python interfaces, against an API in another process.

python -m benchmarks.python_calls
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import toolcut
from benchmarks.mcp_calls import DESCRIPTION, LARGE, SERVERS, SMALL
from benchmarks.mcp_clients import started
from benchmarks.peer_calls import cpu_milliseconds
from benchmarks.peers import interpreter
from tests.support.outside import free_port
from tests.support.specs import obj, operation

_WRITE = {"post": operation("create_issue", body=obj(title="string"))}
_WITH_WRITE = {
    **DESCRIPTION,
    "paths": {**DESCRIPTION["paths"], "/issues": {**DESCRIPTION["paths"]["/issues"], **_WRITE}},
}
_CASES = {
    "small read": (SMALL, 400),
    "85 kB list": (LARGE, 40),
    "write": ({"name": "create_issue", "arguments": {"title": "Crash"}}, 100),
}


def measure():
    """CPU milliseconds by case, then by caller."""
    return asyncio.run(_measure())


async def _measure():
    port, figures = free_port(), {case: {} for case in _CASES}
    url = f"http://127.0.0.1:{port}"
    async with started([sys.executable, SERVERS, "api", port], port), open_calls(url) as ours:
        for case, (call, count) in _CASES.items():
            for caller, make_call in ours[case].items():
                figures[case][caller] = await cpu_milliseconds(make_call, count)
            for peer in ("ADK", "FastMCP"):
                script = [interpreter(peer), Path(__file__).with_name("peer_calls.py"), peer, json.dumps(_WITH_WRITE)]
                arguments = [url, call["name"], json.dumps(call["arguments"]), str(count)]
                figures[case][peer] = float(subprocess.check_output([*script, *arguments]))
    return figures


@asynccontextmanager
async def open_calls(url):
    """Our calls, as async functions by case and then by caller."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"base_url": url, "store": f"{folder}/store.db"}
        async with (
            toolcut.load(_WITH_WRITE, **settings, levels={"create_issue": 2}) as tools,
            toolcut.load(_WITH_WRITE, **settings) as gated,
        ):
            calls = {
                case: {
                    "toolcut async": partial(tools.call, call["name"], call["arguments"]),
                    "toolcut sync": partial(_call_sync, tools, **call),
                }
                for case, (call, _) in _CASES.items()
            }
            calls["85 kB list"]["toolcut, two pages"] = partial(_read_two_pages, tools)
            calls["write"]["toolcut, staged and confirmed"] = partial(_stage_and_confirm, gated, **_CASES["write"][0])
            yield calls


async def _call_sync(tools, name, arguments):
    return tools.call_sync(name, arguments)


async def _read_two_pages(tools):
    first = await tools.call(LARGE["name"], {"limit": 5})
    return await tools.call(LARGE["name"], {"cursor": first.data["next_cursor"], "limit": 5})


async def _stage_and_confirm(tools, name, arguments):
    key = (await tools.call(name, arguments)).confirmation["confirmation_method"]["params"]
    return await tools.call("confirm_call", key)


if __name__ == "__main__":
    for case, figures in measure().items():
        print(f"{case}: {', '.join(f'{caller} {cpu:.2f} ms' for caller, cpu in figures.items())}")
