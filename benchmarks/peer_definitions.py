"""The peer's side of `definitions`. It runs in FastMCP's own interpreter, and prints one definition on each line."""

import asyncio
import json
import sys
from pathlib import Path

import httpx2
from fastmcp import Client, FastMCP


async def main(description, base_url):
    server = FastMCP.from_openapi(json.loads(Path(description).read_bytes()), httpx2.AsyncClient(base_url=base_url))
    async with Client(server) as client:
        for tool in await client.list_tools():
            print(json.dumps({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
