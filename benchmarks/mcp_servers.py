"""The processes that `mcp_calls` starts. Each imports only its own library, since peers have their own interpreter."""

import json
import sys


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


def peer(description, base_url, port=None):
    import httpx2
    from fastmcp import FastMCP

    with open(description, "rb") as file:
        server = FastMCP.from_openapi(json.load(file), client=httpx2.AsyncClient(base_url=base_url))
    http = {"transport": "http", "host": "127.0.0.1", "port": int(port), "log_level": "warning"} if port else {}
    server.run(show_banner=False, **http)


if __name__ == "__main__":
    {"api": api, "bare": bare, "peer": peer}[sys.argv[1]](*sys.argv[2:])
