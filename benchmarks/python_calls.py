"""CPU for a call from Python, beside the peers' own Python interfaces, against an API in another process.

`python -m benchmarks python` prints it. Run by itself, this is the process that makes our calls.
"""

import asyncio
import json
import sys
import tempfile
from functools import partial

import toolcut
from benchmarks.mcp_calls import DESCRIPTION, LARGE, SERVERS, SMALL
from benchmarks.mcp_clients import started
from benchmarks.peers import interpreter
from benchmarks.turns import serve_turns, take_turns
from tests.support.outside import free_port
from tests.support.specs import obj, operation

_WRITE = {"post": operation("create_issue", body=obj(title="string"))}
_WITH_WRITE = {
    **DESCRIPTION,
    "paths": {**DESCRIPTION["paths"], "/issues": {**DESCRIPTION["paths"]["/issues"], **_WRITE}},
}
_CASES = {"small read": SMALL, "85 kB list": LARGE, "write": {"name": "create_issue", "arguments": {"title": "Crash"}}}
PEERS = "ADK", "FastMCP"
OUR_WORKER = [sys.executable, "-m", "benchmarks.python_calls"]


def measure():
    """The CPU milliseconds of a call in each turn, by case and then by caller."""
    return asyncio.run(_measure())


async def _measure():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = [json.dumps(_WITH_WRITE), url, json.dumps(_CASES)]
    for_peers = [([interpreter(peer), "-m", "benchmarks.peer_calls", peer, *arguments], None) for peer in PEERS]
    async with started([sys.executable, SERVERS, "api", port], port):
        ours, *peers = take_turns(([*OUR_WORKER, url], None), *for_peers)
    figures = {case: {name: peer[case] for name, peer in zip(PEERS, peers, strict=True)} for case in _CASES}
    for call, turns in ours.items():
        case, _, manner = call.partition(", ")
        figures[case][f"toolcut, {manner}"] = turns
    return figures


async def _serve_our_turns(url):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"base_url": url, "store": f"{folder}/store.db"}
        async with (
            toolcut.load(_WITH_WRITE, **settings, levels={"create_issue": 2}) as tools,
            toolcut.load(_WITH_WRITE, **settings, levels={"create_issue": 3}) as gated,
        ):
            calls = {}
            for case, call in _CASES.items():
                calls[f"{case}, async"] = partial(tools.call, call["name"], call["arguments"])
                calls[f"{case}, sync"] = partial(_call_sync, tools, **call)
            calls["85 kB list, two pages"] = partial(_read_two_pages, tools)
            calls["write, staged and confirmed"] = partial(_stage_and_confirm, gated, **_CASES["write"])
            await serve_turns(calls)


async def _call_sync(tools, name, arguments):
    return tools.call_sync(name, arguments)


async def _read_two_pages(tools):
    first = await tools.call(LARGE["name"], {"limit": 5})
    return await tools.call(LARGE["name"], {"cursor": first.data["next_cursor"], "limit": 5})


async def _stage_and_confirm(tools, name, arguments):
    key = (await tools.call(name, arguments)).confirmation["confirmation_method"]["params"]
    return await tools.call("confirm_call", key)


if __name__ == "__main__":
    asyncio.run(_serve_our_turns(sys.argv[1]))
