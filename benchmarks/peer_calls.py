"""The peers' side of `python_calls`. It runs in a peer's own interpreter."""

import asyncio
import json
import sys
from functools import partial

from benchmarks.turns import serve_turns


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


async def main(peer, description, base_url, cases):
    call = await {"ADK": adk, "FastMCP": fastmcp}[peer](json.loads(description), base_url)
    await serve_turns(
        {case: partial(call, each["name"], each["arguments"]) for case, each in json.loads(cases).items()}
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
