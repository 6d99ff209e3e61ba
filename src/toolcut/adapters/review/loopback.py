"""The page on a loopback port of its own, for a process that serves no HTTP otherwise."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

from starlette.routing import Router

from toolcut.adapters.listening import listen, write_origin
from toolcut.adapters.review.mount import PATH, list_routes, read_approvers
from toolcut.common.errors import ToolcutError
from toolcut.toolset import Toolset

if TYPE_CHECKING:
    from toolcut.adapters.review.page import ReviewPage

logger = logging.getLogger("toolcut")

_HOST = "127.0.0.1"


class PageOnDemand:
    """A toolset's page, which is served from when it is first located until it is closed."""

    def __init__(self, toolset: Toolset) -> None:
        self._toolset = toolset
        self._url: str | None = None
        self._starting = asyncio.Lock()
        self._stack = AsyncExitStack()

    async def locate(self) -> str | None:
        from toolcut.adapters.review.page import ReviewPage

        async with self._starting:
            try:
                if self._url is None:
                    page = ReviewPage(self._toolset.reviews, read_approvers(self._toolset.settings))
                    self._url = await self._stack.enter_async_context(serve_page(page))
            except ToolcutError as error:
                logger.error("The review page cannot be served: %s", error)
        return self._url

    async def aclose(self) -> None:
        await self._stack.aclose()


@asynccontextmanager
async def serve_page(page: ReviewPage, port: int = 0) -> AsyncIterator[str]:
    """Gives the page's URL. Port 0 takes a free one. Raises ToolcutError."""
    import uvicorn

    class GuestServer(uvicorn.Server):
        @contextmanager
        def capture_signals(self) -> Iterator[None]:
            """They are the process's own to handle."""
            yield

    config = uvicorn.Config(
        Router(list_routes(page)),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = GuestServer(config)
    with listen(_HOST, port) as listening:
        url = write_origin(_HOST, listening.getsockname()[1]) + PATH
        serving = asyncio.create_task(server.serve([listening]))
        try:
            yield url
        finally:
            server.should_exit = True
            await serving
