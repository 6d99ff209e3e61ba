"""Watching the toolset's files, and telling clients of both protocol eras when the tools change."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourcesListChanged, ToolsListChanged

from toolcut.adapters.mcp.callers import Request
from toolcut.toolset import Toolset

logger = logging.getLogger("toolcut")

_POLL_SECONDS = 1.0


class Changes:
    def __init__(self, toolset: Toolset) -> None:
        self._toolset = toolset
        self._settings = toolset.settings.server
        self._bus = InMemorySubscriptionBus()
        self.listen = ListenHandler(self._bus)

    async def follow(self, request: Request, _: object) -> None:
        """Handles a handshake's `initialized`, and runs until the SDK cancels it as that connection ends."""
        changed = asyncio.Event()
        unsubscribe = self._bus.subscribe(lambda _: changed.set())
        try:
            while await changed.wait():
                changed.clear()
                await request.session.send_tool_list_changed()
                if self._settings.resource_templates:
                    await request.session.send_resource_list_changed()
        finally:
            unsubscribe()

    @asynccontextmanager
    async def watching(self, _: object) -> AsyncIterator[None]:
        poller = asyncio.create_task(self._poll())
        try:
            yield
        finally:
            poller.cancel()

    async def _poll(self) -> None:
        while self._settings.reload:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                has_changed = await asyncio.to_thread(self._toolset.refresh)
            except Exception:
                logger.exception("Reloading failed, so the old tools stay.")
                continue
            if has_changed:
                await self._bus.publish(ToolsListChanged())
                if self._settings.resource_templates:
                    await self._bus.publish(ResourcesListChanged())
