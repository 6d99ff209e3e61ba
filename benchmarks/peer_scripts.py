"""FastMCP's side of `scripts`. It runs in the peer's own interpreter, and times each script that it is sent."""

import asyncio
import json
import sys
import time

import httpx2
from fastmcp import FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode, MontySandboxProvider


async def main(description, base_url):
    client = httpx2.AsyncClient(base_url=base_url)
    server = FastMCP.from_openapi(json.loads(description), client=client, validate_output=False)
    # Its sandbox has a limit of its own, which 1,000 gathered calls pass. The other two are its defaults.
    limits = {"max_suspensions": 100_000, "max_feed_duration_secs": 30, "max_memory": 100_000_000}
    server.add_transform(CodeMode(max_tool_calls=None, sandbox_provider=MontySandboxProvider(limits=limits)))
    while line := await asyncio.to_thread(sys.stdin.readline):
        began, cpu = time.perf_counter(), time.process_time()
        result = await server.call_tool("execute", {"code": json.loads(line)})
        spent = time.perf_counter() - began, time.process_time() - cpu
        print(json.dumps([spent, result.content[0].text]), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
