"""Listening on a port, and stopping without cutting a call short."""

import asyncio
import logging
import math
import socket
from collections.abc import Mapping
from types import FrameType
from typing import Any

import uvicorn
from sse_starlette.sse import AppStatus

from toolcut.adapters.listening import listen, write_origin
from toolcut.adapters.mcp.app import HOW_TO_AUTHENTICATE, HttpApp
from toolcut.common.errors import ToolcutError
from toolcut.model.settings.server import is_loopback
from toolcut.toolset import Toolset

logger = logging.getLogger("toolcut.serve")

# Longer than load balancers keep an idle connection, so that they never reuse one that is being closed.
_KEEP_ALIVE_SECONDS = 75


async def serve_http(
    toolset: Toolset, context: Mapping[str, Any] | None = None, *, host: str = "127.0.0.1", port: int = 8000
) -> None:
    """Serve until SIGINT or SIGTERM, then finish the running calls. Port 0 takes a free one."""
    app = HttpApp(toolset, context)
    if not (app.authenticates or is_loopback(host)):
        raise ToolcutError(f"{host} is not a loopback address, so callers must authenticate: {HOW_TO_AUTHENTICATE}")
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=math.ceil(toolset.settings.longest_call),
    )
    with listen(host, port) as listening:
        logger.info("Serving MCP at %s/mcp", write_origin(host, listening.getsockname()[1]))
        await _Uvicorn(config, app).serve([listening])


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, app: HttpApp) -> None:
        super().__init__(config)
        self._app = app
        # By default a signal ends every event stream at once, including those that carry a running call's answer.
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
        AppStatus.should_exit = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this does not raise the signal again, which would skip closing the toolset."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        ending = asyncio.create_task(self._end_streams())
        await super().shutdown(sockets)
        ending.cancel()

    async def _end_streams(self) -> None:
        await self._app.server.drain()
        await asyncio.sleep(0.1)  # The last answers are still on their way to the socket.
        AppStatus.should_exit = True
