"""Servers and clients for the MCP tests."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.outside import free_port, running
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.adapters.mcp import HttpApp

ERAS = ["auto", "legacy"]
MODERN = "2026-07-28"
SERVE = [sys.executable, "-m", "toolcut", "serve"]

_ID = parameter("id", "path")
NOTES = openapi(
    {
        "/notes": {"get": operation("listNotes", parameter("q"))},
        "/notes/{id}": {
            "get": operation("getNote", _ID, parameter("lang")),
            "patch": operation("updateNote", _ID, body=obj(text="string", price="number", count="integer")),
            "delete": operation("deleteNote", _ID),
        },
        "/notes/{id}/payments": {"post": operation("payNote", _ID, body=obj(cents="integer"))},
    },
    schemes={"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
    security=[{"key": []}],
)
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
LEVELS = {"updateNote": 3, "payNote": 4, "deleteNote": 5}


def settings_file(folder, base_url, **settings):
    """A toolcut.yaml for NOTES. JSON is YAML too."""
    (folder / "notes.json").write_text(json.dumps(NOTES))
    path = folder / "toolcut.yaml"
    path.write_text(json.dumps({"source": "notes.json", "base_url": base_url, "levels": LEVELS, **settings}, indent=1))
    return path


def stdio(*arguments):
    return StdioServerParameters(command=SERVE[0], args=[*SERVE[1:], *map(str, arguments)], env=dict(os.environ))


@contextmanager
def http_process(source, log, *arguments):
    """`toolcut serve --http`, with its `url`."""
    address = f"127.0.0.1:{free_port()}"
    with running([*SERVE, str(source), "--http", address, *arguments], log, f"http://{address}/health") as process:
        process.url = f"http://{address}/mcp"
        yield process


@asynccontextmanager
async def connected(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@asynccontextmanager
async def in_process(toolset, peer="127.0.0.1", **options):
    """An HTTP client that reaches the toolset's ASGI app with no socket."""
    app = HttpApp(toolset, **options)
    transport = httpx2.ASGITransport(app, client=(peer, 50000))
    async with app.lifespan(), httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000") as http:
        yield http


def message(method, params=None, *, asks=False):
    """A self-contained request of the current protocol era."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}} if asks else {},
    }
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**(params or {}), "_meta": meta}}


def routing_headers(method, params=None, token=None):
    name = (params or {}).get("name") or (params or {}).get("uri")
    return {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": MODERN,
        "Mcp-Method": method,
        **({"Mcp-Name": name} if name else {}),
        **({"Authorization": f"Bearer {token}"} if token else {}),
    }


async def post(http, method="tools/list", params=None, *, token=None, headers=None, url="/mcp", asks=False):
    headers = routing_headers(method, params, token) | (headers or {})
    return await http.post(url, json=message(method, params, asks=asks), headers=headers)


async def call(http, name, arguments=None, **options):
    """The envelope of one tool call."""
    reply = await post(http, "tools/call", {"name": name, "arguments": arguments or {}}, **options)
    return reply.json()["result"]["structuredContent"]


def envelope(result):
    return json.loads(result.content[0].text)


def confirmation(staged):
    return staged["confirmation"]["confirmation_method"]["params"]


class Person:
    """An elicitation callback that gives one answer, and keeps the forms that it was shown."""

    def __init__(self, action="accept", **content):
        self.answer = types.ElicitResult(action=action, content=content if action == "accept" else None)
        self.forms = []

    async def __call__(self, _, form):
        self.forms.append(form)
        return self.answer


async def eventually(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)
