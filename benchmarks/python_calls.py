"""CPU for a call from Python, beside the peers' own Python interfaces, against an API in another process.

python -m benchmarks.python_calls
"""

import asyncio
import json
import subprocess
import sys
import tempfile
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


def measure(peers=("ADK", "FastMCP")):
    """CPU milliseconds by case, then by caller."""
    return asyncio.run(_measure(peers))


async def _measure(peers):
    port, figures = free_port(), {}
    url = f"http://127.0.0.1:{port}"
    async with started([sys.executable, SERVERS, "api", port], port):
        for case, (call, count) in _CASES.items():
            figures[case] = await _ours(url, call["name"], call["arguments"], count)
            for peer in peers:
                script = [interpreter(peer), Path(__file__).with_name("peer_calls.py"), peer, json.dumps(_WITH_WRITE)]
                arguments = [url, call["name"], json.dumps(call["arguments"]), str(count)]
                figures[case][peer] = float(subprocess.check_output([*script, *arguments]))
    return figures


async def _ours(url, name, arguments, count):
    async def in_sync():
        return tools.call_sync(name, arguments)

    async def staged():
        key = (await tools.call(name, arguments)).confirmation["confirmation_method"]["params"]
        return await tools.call("confirm_call", key)

    async def paged():
        first = await tools.call(name, {"limit": 5})
        return await tools.call(name, {"cursor": first.data["next_cursor"], "limit": 5})

    with tempfile.TemporaryDirectory() as folder:
        settings = {"base_url": url, "store": f"{folder}/store.db"}
        async with toolcut.load(_WITH_WRITE, **settings, levels={"create_issue": 2}) as tools:
            figures = {"toolcut async": await cpu_milliseconds(lambda: tools.call(name, arguments), count)}
            figures["toolcut sync"] = await cpu_milliseconds(in_sync, count)
            if name == LARGE["name"]:
                figures["toolcut, two pages"] = await cpu_milliseconds(paged, count)
        if name == "create_issue":
            async with toolcut.load(_WITH_WRITE, **settings) as tools:
                figures["toolcut, staged and confirmed"] = await cpu_milliseconds(staged, count)
    return figures


if __name__ == "__main__":
    for case, figures in measure().items():
        print(f"{case}: {', '.join(f'{caller} {cpu:.2f} ms' for caller, cpu in figures.items())}")
