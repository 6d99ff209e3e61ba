"""Serving on standard input and output."""

import asyncio
import os
import stat
import sys
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import Any, cast

from mcp.server.stdio import stdio_server

from toolcut.adapters.mcp.server import ToolServer, received_line
from toolcut.adapters.review.loopback import PageOnDemand
from toolcut.toolset import Toolset


async def serve_stdio(toolset: Toolset, context: Mapping[str, Any] | None = None) -> None:
    """Serve until the input ends. Meanwhile, whatever else the process prints goes to standard error."""
    server = ToolServer(toolset, context)
    # The SDK's own files cost three trips to a thread for each call, which is more than the call itself.
    with open(os.devnull) as nothing, _taken(0, nothing.fileno()) as source, _taken(1, 2) as sink:
        async with (
            aclosing(PageOnDemand(toolset)) as page,
            toolset.reviews.serving(page.locate),
            _reading(source, sink) as stream,
            stdio_server(cast(Any, _lines(stream)), cast(Any, _Output(sink))) as (reader, writer),
        ):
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


@asynccontextmanager
async def _reading(source: int, sink: int) -> AsyncIterator[asyncio.StreamReader]:
    """The input as a stream. The loop reads it where it can, since a thread adds a sixth to a small call."""
    loop, stream = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    if not _can_loop_read(source, sink):
        # A daemon, since a read that blocks must not keep the process from ending.
        threading.Thread(target=_feed, args=(source, stream, loop), name="toolcut-stdin", daemon=True).start()
        yield stream
        return
    pipe = os.fdopen(os.dup(source), "rb")  # The transport closes it.
    transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(stream), pipe)
    try:
        yield stream
    finally:
        transport.close()
        os.set_blocking(source, True)


def _can_loop_read(source: int, sink: int) -> bool:
    """The loop makes the input non-blocking. That would cut replies short where one socket is also the output."""
    if sys.platform == "win32" or os.path.sameopenfile(source, sink):
        return False
    mode = os.fstat(source).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def _feed(source: int, stream: asyncio.StreamReader, loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError):  # The loop has closed.
        with suppress(OSError), open(source, "rb", closefd=False) as lines:
            for line in lines:
                loop.call_soon_threadsafe(stream.feed_data, line)
        loop.call_soon_threadsafe(stream.feed_eof)


async def _lines(stream: asyncio.StreamReader) -> AsyncIterator[str]:
    with suppress(OSError):  # An input that breaks has ended.
        async for line in stream:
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
