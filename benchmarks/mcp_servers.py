"""The processes that `mcp_calls` starts. Each imports only its own library, since peers have their own interpreter."""

import json
import sys

_ITEMS_IN_A_RESULT = 21  # As many bytes as our own result for the list has.


def api(port):
    from aiohttp import web

    def issue(number):
        user = {"id": number % 7, "login": f"user{number % 7}", "url": f"http://127.0.0.1/users/{number % 7}"}
        labels = [{"id": each, "name": f"label {each}", "color": "ee0701"} for each in range(number % 3)]
        body = f"Steps to reproduce {number}: open the page, then wait. " * 12
        return {"id": number, "title": f"Crash {number}", "state": "open", "user": user, "labels": labels, "body": body}

    def answering(data):
        body = json.dumps(data).encode()

        async def handle(_):
            return web.Response(body=body, content_type="application/json")

        return handle

    app = web.Application()
    app.router.add_get("/issues", answering([issue(number) for number in range(110)]))
    app.router.add_post("/issues", answering({"id": 8, "title": "Crash"}))
    app.router.add_get("/issues/{id}", answering({"id": 7, "title": "Crash", "state": "open", "comments": 2}))
    web.run_app(app, host="127.0.0.1", port=int(port), print=None, access_log=None)


def bare():
    """The SDK with no tools: the floor for starting up."""
    import anyio
    import mcp_types as types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    async def list_tools(*_):
        return types.ListToolsResult(tools=[])

    async def serve():
        server = Server("bare", on_list_tools=list_tools)
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    anyio.run(serve)


def floor(base_url, port, store=None):
    """The SDK over HTTP, passing replies on with no check and no shaping: the floor for a call.

    With a `store` it keeps each list there and shows its first items. That takes only calls to libraries, and no walk
    over the data to mask or trim it.
    """
    import asyncio
    import gc
    import os
    import sqlite3

    import aiohttp
    import msgspec
    import uvicorn
    import uvloop
    from cramjam import lz4
    from mcp.server import Server
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    async def list_tools(*_):
        schemas = {"list_issues": {"type": "object"}, "get_issue": {"type": "object", "required": ["id"]}}
        tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
        return {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", "tools": tools}

    async def call_tool(request, params):
        path = f"/issues/{params.arguments['id']}" if params.arguments else "/issues"
        async with request.lifespan_context.get(path) as reply:
            body = await reply.read()
        if store is None:
            return {"resultType": "complete", "content": [{"type": "text", "text": body.decode()}]}
        shown = msgspec.json.decode(body)
        if isinstance(shown, list):
            shown = {"items": shown[:_ITEMS_IN_A_RESULT]}
            await asyncio.to_thread(keep, body)
        content = [{"type": "text", "text": msgspec.json.encode(shown).decode()}]
        return {"resultType": "complete", "content": content, "structuredContent": shown}

    def keep(body):
        database.execute("INSERT INTO replies VALUES (?, ?)", (os.urandom(8), bytes(lz4.compress_block(body))))

    database = sqlite3.connect(store or ":memory:", isolation_level=None, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE IF NOT EXISTS replies (id PRIMARY KEY, content)"
    )

    server = Server(
        "floor",
        lifespan=lambda _: aiohttp.ClientSession(base_url, cookie_jar=aiohttp.DummyCookieJar()),
        get_tool_input_schema=lambda _: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware = []
    manager = StreamableHTTPSessionManager(server)

    async def serve():
        config = uvicorn.Config(manager.asgi_app, port=int(port), lifespan="off", log_config=None, access_log=False)
        async with manager.run():
            await uvicorn.Server(config).serve()

    gc.freeze()
    uvloop.run(serve())


def peer(description, base_url, port=None):
    import httpx2
    from fastmcp import FastMCP

    with open(description, "rb") as file:
        server = FastMCP.from_openapi(json.load(file), client=httpx2.AsyncClient(base_url=base_url))
    http = {"transport": "http", "host": "127.0.0.1", "port": int(port), "log_level": "warning"} if port else {}
    server.run(show_banner=False, **http)


if __name__ == "__main__":
    {"api": api, "bare": bare, "floor": floor, "peer": peer}[sys.argv[1]](*sys.argv[2:])
