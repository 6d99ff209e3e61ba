"""`toolcut serve` beside its peers and the bare SDK: start-up, memory, calls a second and the server's CPU for each.

    python -m benchmarks.mcp_calls [--peer PYTHON] [--calls N] [--only start|calls] [--alone]

It runs on Linux. FastMCP needs a minute and 2.4 GB to start on Stripe.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import product
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.inputs import GITHUB, STRIPE, TOOLS, UNUSED_URL
from benchmarks.mcp_clients import LEGACY, MODERN, connected, cpu_seconds, peak_megabytes, started
from benchmarks.peers import interpreter, node_server
from tests.support.outside import free_port
from tests.support.specs import openapi, operation, parameter

SERVERS = Path(__file__).with_name("mcp_servers.py")
DESCRIPTION = openapi(
    {
        "/issues": {"get": operation("list_issues")},
        "/issues/{id}": {"get": operation("get_issue", parameter("id", "path", "integer"))},
    }
)
SMALL, LARGE = {"name": "get_issue", "arguments": {"id": 7}}, {"name": "list_issues", "arguments": {}}
_STARTS, _TURNS = 3, 31


def measure(peer=None, calls=100, only=None, alone=False):
    """Rows under `start` and `calls`, one for each server and case. `peer` is an interpreter that has FastMCP."""
    peer = None if alone else peer or interpreter("FastMCP")
    # Every server starts from cached bytecode, as an installed one does.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(TOOLS / "bytecode")}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, cached, TOOLCUT_HOME=folder):
        description = Path(folder, "issues.json")
        description.write_text(json.dumps(DESCRIPTION))
        for command in _commands(peer, description, UNUSED_URL).values():
            asyncio.run(_start(command))
        return {
            "start": asyncio.run(_starts(peer)) if only != "calls" else [],
            "calls": asyncio.run(_calls(peer, calls, description)) if only != "start" else [],
        }


def _commands(peer, description, base_url, port=None, version=LEGACY):
    ours = [sys.executable, "-m", "toolcut", "serve", description, "--base-url", base_url]
    commands = {"toolcut": [*ours, "--http", port] if port else ours}
    if peer:
        commands["FastMCP"] = [peer, SERVERS, "peer", description, base_url, *([port] if port else [])]
    if port:
        commands["bare SDK"] = [sys.executable, SERVERS, "floor", base_url, port]
        commands["SDK and store"] = [*commands["bare SDK"], Path(description).with_name("floor.db")]
    if peer and not port and version == LEGACY:
        commands["Node"] = node_server(description, base_url)
    return commands


async def _starts(peer):
    cases = [("none", "bare SDK", [sys.executable, SERVERS, "bare"])]
    for api, description in (("GitHub", GITHUB), ("Stripe", STRIPE)):
        cases += [(api, *each) for each in _commands(peer, description, UNUSED_URL).items()]
    rows = []
    for api, server, command in cases:
        runs = [await _start(command) for _ in range(1 if server == "FastMCP" else _STARTS)]
        rows.append({"api": api, "server": server, **{key: min(run[key] for run in runs) for key in runs[0]}})
    return rows


async def _start(command):
    began = time.perf_counter()
    async with connected(command, LEGACY) as client:
        await client.request("tools/list", {})
        seconds = time.perf_counter() - began
        return {"seconds": seconds, "cpu_seconds": cpu_seconds(client.process), "MB": peak_megabytes(client.process)}


async def _calls(peer, calls, description):
    api_port, rows = free_port(), []
    cases = [("small", SMALL, 1, calls), ("small", SMALL, 32, calls * 2), ("85 kB list", LARGE, 1, calls // 3)]
    async with started([sys.executable, SERVERS, "api", api_port], api_port):
        for transport, version in product(("stdio", "HTTP"), (MODERN, LEGACY)):
            async with _connect_to_each(peer, description, api_port, transport, version) as clients:
                for reply, call, at_once, count in cases:
                    case = {"transport": transport, "protocol": version, "reply": reply, "at_once": at_once}
                    turns = await time_in_turns(clients.values(), call, at_once, count, _TURNS)
                    for server, own in zip(clients, turns, strict=True):
                        rows.append({**case, "server": server, **{key: median(own[key]) for key in own}})
    return rows


@asynccontextmanager
async def _connect_to_each(peer, description, api_port, transport, version):
    """By name, a client of each server that has this transport and protocol."""

    def list_commands(port):
        return _commands(peer, description, f"http://127.0.0.1:{api_port}", port, version)

    def choose_port():
        return free_port() if transport == "HTTP" else None

    async with AsyncExitStack() as stack:
        clients = {}
        for server in list_commands(choose_port()):
            port = choose_port()
            clients[server] = await stack.enter_async_context(connected(list_commands(port)[server], version, port))
        yield clients


async def time_in_turns(clients, call, at_once, count, turns):
    """For each client, each figure in every turn. Short turns let all the servers meet the same load on the machine."""
    params = {}
    for client in clients:
        listed = (await client.request("tools/list", {}))["tools"]
        params[client] = {**call, "name": _tool_for(call["arguments"], listed)}
    figures = {client: defaultdict(list) for client in clients}
    for _ in range(turns):
        for client in clients:
            turn = await _time_calls(client, params[client], at_once, count)
            for name, figure in turn.items():
                figures[client][name].append(figure)
    return list(figures.values())


def _tool_for(arguments, listed):
    """By its required arguments, since each server names its tools in its own way."""
    return next(tool["name"] for tool in listed if tool["inputSchema"].get("required", []) == list(arguments))


async def _time_calls(client, params, at_once, count):
    remaining = iter(range(count))

    async def work():
        for _ in remaining:
            await client.request("tools/call", params)

    began, cpu = time.perf_counter(), cpu_seconds(client.process)
    await asyncio.gather(*(work() for _ in range(at_once)))
    seconds, cpu = time.perf_counter() - began, cpu_seconds(client.process) - cpu
    return {"calls_a_second": count / seconds, "cpu_ms": 1000 * cpu / count}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", help="An interpreter that has FastMCP. By default, one is installed.")
    parser.add_argument("--alone", action="store_true", help="Leave the peers out.")
    parser.add_argument("--calls", type=int, default=100, help="In each turn.")
    parser.add_argument("--only", choices=["start", "calls"])
    for rows in filter(None, measure(**vars(parser.parse_args())).values()):
        for cells in (rows[0], *(row.values() for row in rows)):
            print("".join(f"{cell:16.2f}" if isinstance(cell, float) else f"{cell:>16}" for cell in cells))
        print()


if __name__ == "__main__":
    main()
