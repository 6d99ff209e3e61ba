"""The process that keeps a seeded server and one MCP session open, serves the agent's command, and logs events."""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client

from benchmarks.agent.servers import ROUNDS, SERVERS, start_seeded
from benchmarks.inputs import TOOLS

# An agent's shell cuts long output. Cutting it here first means that what is counted is what the model saw.
MOST_CHARACTERS = 28_000


def describe_process(system, server, scratch, source):
    quiet = {"NO_PROXY": "127.0.0.1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
    if system == "toolcut":
        command = [sys.executable, "-m", "toolcut", "serve", server.description, "--base-url", server.base_url]
        variables = {"PYTHONPATH": source, "TOOLCUT_HOME": str(scratch / "toolcut"), **server.environment}
    else:
        description = scratch / "openapi.json"
        description.write_text(json.dumps(server.fetch_openapi()))
        script = Path(__file__).with_name("code_mode.py")
        command = [TOOLS / "code-mode/bin/python", "-P", script, description, server.base_url]
        variables = {"API_HEADERS": json.dumps(server.headers)}
    program, *arguments = map(str, command)
    return StdioServerParameters(command=program, args=arguments, env=quiet | variables, cwd=scratch)


class Host:
    def __init__(self, folder, server, setting, tasks):
        self._folder, self._server, self._setting, self._tasks = folder, server, setting, tasks
        self._position = 0
        self._lock, self._stopped = asyncio.Lock(), asyncio.Event()

    async def serve(self, process):
        async with Client(stdio_client(process), elicitation_callback=self._approve) as self._client:
            tools = (await self._client.list_tools()).tools
            listed = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools]
            lines = [self._client.instructions, *map(_minify, listed)]
            self._definitions = "\n".join(filter(None, lines))
            self._log("start", definitions=self._definitions, state=self._server.read())
            async with await asyncio.start_unix_server(self._handle, self._folder / "socket", limit=2**24):
                await self._stopped.wait()

    def _log(self, kind, **fields):
        with (self._folder / "events.jsonl").open("a") as file:
            print(json.dumps({"kind": kind, "task": self._position, **fields}), file=file)

    async def _approve(self, context, params):
        """Stands in for a person who approves every step, and so leaves the optional fields empty."""
        self._log("prompt", text=params.message)
        content = {
            name: True if field["type"] == "boolean" else field["title"].removeprefix("To approve, type ")
            for name, field in params.requested_schema["properties"].items()
            if name in params.requested_schema["required"]
        }
        return types.ElicitResult(action="accept", content=content)

    async def _handle(self, reader, writer):
        try:
            request = json.loads(await reader.readline())
            writer.write((await self._respond(request)).encode())
            await writer.drain()
        finally:
            writer.close()

    async def _respond(self, request):
        if request["command"] == "stop":
            self._stopped.set()
            return "Stopping."
        if request["command"] == "tools":
            return self._definitions
        async with self._lock:
            if self._position < len(self._tasks):
                if request["command"] == "call":
                    return await self._take_turn(request["calls"])
                if request["command"] == "answer":
                    self._log("answer", text=request["text"], state=self._server.read())
                    self._position += 1
            return self._describe_task()

    def _describe_task(self):
        if self._position == len(self._tasks):
            return "All tasks are answered."
        return f"{self._setting}\nTask {self._position + 1} of {len(self._tasks)}: {self._tasks[self._position].text}"

    async def _take_turn(self, calls):
        began = time.monotonic()
        shown = "\n\n".join([await self._call(name, arguments) for name, arguments in calls])
        cut = max(0, len(shown) - MOST_CHARACTERS)
        if cut:
            shown = f"{shown[:MOST_CHARACTERS]}\n[{cut} more characters were cut]"
        self._log("turn", calls=calls, shown=shown, cut=cut, seconds=time.monotonic() - began)
        return shown

    async def _call(self, name, arguments):
        try:
            result = await self._client.call_tool(name, arguments)
        except MCPError as error:
            return f"Error: {error}"
        text = "\n".join(part.text if part.type == "text" else f"[{part.type}]" for part in result.content)
        return f"Error: {text}" if result.is_error else text or "(no content)"


def _minify(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def main(folder, name, system, number, source):
    try:
        with tempfile.TemporaryDirectory() as scratch, start_seeded(name, int(number), Path(scratch)) as server:
            host = Host(Path(folder), server, SERVERS[name].SETTING, ROUNDS[name][int(number) - 1])
            asyncio.run(host.serve(describe_process(system, server, Path(scratch), source)))
    finally:
        Path(folder, "socket").unlink(missing_ok=True)
        Path(folder, "ended").touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
