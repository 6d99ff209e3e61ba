"""The peers' side of `python_calls`. It runs in a peer's own interpreter, and prints CPU milliseconds for a call."""

import asyncio
import json
import sys
import time


async def adk(description, base_url):
    import httpx
    from google.adk.tools.openapi_tool.openapi_spec_parser.openapi_toolset import OpenAPIToolset

    class Shared(httpx.AsyncClient):
        """ADK closes the client after each call, which costs it 26 ms. This keeps one open."""

        async def __aenter__(self):
            return self

        async def __aexit__(self, *_):
            pass

    client = Shared()
    toolset = OpenAPIToolset(
        spec_dict={**description, "servers": [{"url": base_url}]},
        httpx_client_factory=lambda: client,
        allow_private_network_access=True,
    )
    return lambda name, arguments: toolset.get_tool(name).call(args=dict(arguments), tool_context=None)


async def fastmcp(description, base_url):
    import httpx2
    from fastmcp import FastMCP

    return FastMCP.from_openapi(description, client=httpx2.AsyncClient(base_url=base_url)).call_tool


async def cpu_milliseconds(call, count):
    """The best of five rounds, after one call that must reach the API."""
    if "Crash" not in repr(answer := await call()):
        raise RuntimeError(f"the call failed: {answer!r:.300}")
    rounds = []
    for _ in range(5):
        began = time.process_time()
        for _ in range(count):
            await call()
        rounds.append((time.process_time() - began) * 1000 / count)
    return min(rounds)


async def main(peer, description, base_url, name, arguments, count):
    call = await {"ADK": adk, "FastMCP": fastmcp}[peer](json.loads(description), base_url)
    given = json.loads(arguments)
    print(await cpu_milliseconds(lambda: call(name, given), int(count)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
