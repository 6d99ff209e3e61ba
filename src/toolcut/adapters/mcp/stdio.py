"""Serving on standard input and output."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, cast

from mcp.server.stdio import stdio_server

from toolcut.adapters.mcp.server import ToolServer, received_line
from toolcut.toolset import Toolset


async def serve_stdio(toolset: Toolset, context: Mapping[str, Any] | None = None) -> None:
    """Serve until the input ends. Meanwhile, whatever else the process prints goes to standard error."""
    server = ToolServer(toolset, context)
    # The SDK's own files cost three trips to a thread for each call, which is more than the call itself.
    with open(os.devnull) as nothing, _taken(0, nothing.fileno()) as source, _taken(1, 2) as sink:
        async with stdio_server(cast(Any, _lines(source)), cast(Any, _Output(sink))) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())


@contextmanager
def _taken(standard: int, stand_in: int) -> Iterator[int]:
    """A private copy of a standard descriptor, so that no stray print or child process touches the protocol."""
    private = os.dup(standard)
    os.dup2(stand_in, standard)
    try:
        yield private
    finally:
        sys.stdout.flush()
        os.dup2(private, standard)


async def _lines(descriptor: int) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError), open(descriptor, "rb", closefd=False) as source:
                for line in source:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    # A daemon, since a read that blocks must not keep the process from ending.
    threading.Thread(target=read, name="toolcut-stdin", daemon=True).start()
    while line := await lines.get():
        received_line.set(line)
        yield line.decode(errors="replace")


class _Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode())
        with suppress(BrokenPipeError):  # The client has gone, and the input is about to end too.
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]

    async def flush(self) -> None:
        """Nothing is buffered."""
