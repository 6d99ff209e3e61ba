"""Thin MCP clients for `mcp_calls`. The SDK's own costs more CPU than the servers that it would measure."""

import asyncio
import itertools
import json
import os
import re
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp

MODERN, LEGACY = "2026-07-28", "2025-11-25"
_QUIET = {"FASTMCP_CHECK_FOR_UPDATES": "off", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


@asynccontextmanager
async def started(command, port=None, environment=None):
    """A child process, once it accepts connections on `port`."""
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.DEVNULL}
    environment = (environment or os.environ) | _QUIET
    process = await asyncio.create_subprocess_exec(*map(str, command), env=environment, limit=2**30, **pipes)
    try:
        while port and not await _accepts(port):
            if process.returncode is not None:
                raise RuntimeError(f"{command} ended with {process.returncode}")
            await asyncio.sleep(0.05)
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _accepts(port):
    with suppress(OSError):
        (await asyncio.open_connection("127.0.0.1", port))[1].close()
        return True
    return False


def cpu_seconds(process):
    return time.clock_gettime((~process.pid << 3) | 2)  # Linux's clock for another process, with all its threads.


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


class _Client:
    def __init__(self, process, version):
        self.process, self.version, self._ids = process, version, itertools.count(1)

    async def greet(self):
        if self.version == LEGACY:
            info = {"name": "benchmark", "version": "1"}
            await self.request("initialize", {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": info})
            await self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    async def request(self, method, params):
        if self.version == MODERN:
            prefix = "io.modelcontextprotocol/"
            params = {**params, "_meta": {f"{prefix}protocolVersion": MODERN, f"{prefix}clientCapabilities": {}}}
        answer = await self.send({"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})
        if "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(str(answer)[:500])
        return answer["result"]


class _Stdio(_Client):
    def __init__(self, process, version):
        super().__init__(process, version)
        self._waiting = {}

    async def read(self):
        async for line in self.process.stdout:
            answer = json.loads(line)
            if waiting := self._waiting.pop(answer.get("id"), None):
                waiting.set_result(answer)
        for waiting in self._waiting.values():
            waiting.set_exception(RuntimeError("the server ended"))

    async def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        if "id" not in message:
            return None
        return await self._waiting.setdefault(message["id"], asyncio.get_running_loop().create_future())


class HttpClient(_Client):
    def __init__(self, process, version, session):
        super().__init__(process, version)
        self._session = session
        self._headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": version}

    async def send(self, message):
        name = message.get("params", {}).get("name")
        headers = {**self._headers, "Mcp-Method": message["method"], **({"Mcp-Name": name} if name else {})}
        async with self._session.post("/mcp", json=message, headers=headers) as reply:
            body = await reply.read()
        if "Mcp-Session-Id" in reply.headers:
            self._headers["Mcp-Session-Id"] = reply.headers["Mcp-Session-Id"]
        if reply.content_type == "text/event-stream":
            body = body.rpartition(b"\ndata: ")[2]
        return json.loads(body) if body else None


@asynccontextmanager
async def connected(command, version, port=None, environment=None):
    """A client of the server that `command` starts: over HTTP if `port` is given, else over stdio."""
    async with started(command, port, environment) as process:
        if port:
            async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
                client = HttpClient(process, version, session)
                await client.greet()
                yield client
        else:
            client = _Stdio(process, version)
            reading = asyncio.create_task(client.read())
            await client.greet()
            yield client
            reading.cancel()
